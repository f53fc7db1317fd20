# SPDX-License-Identifier: GPL-2.0-or-later
# For the .github/workflows/ of a kernel tree: checks each pull request's commits. Set the repository's variable
# CSROUTE_IMAGE to the image that you have built from csroute's Containerfile.
name: trace drivers
on:
  pull_request:
    paths: ['drivers/hwtracing/**', drivers/perf/arm_spe_pmu.c, 'include/linux/coresight*.h']
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    container: ${{ vars.CSROUTE_IMAGE }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          # The branch itself, since a merge commit would hide its commits.
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      - name: Check the series
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          git config --global --add safe.directory "$PWD"
          csroute-vboard --check-drivers --tree . --range "$BASE..HEAD" -o check
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: check
          path: check
