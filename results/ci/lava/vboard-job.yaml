# SPDX-License-Identifier: GPL-2.0-or-later
# csroute on a virtual Juno. Replace the repository's address with your lab's own.
job_name: csroute on the virtual board
device_type: csroute-vboard
priority: medium
visibility: public

context:
  # Also --fault=KIND@DEVICE, --acpi, --perf and --without-module=NAME.
  extra_options: [--board=juno, --kernel=lts]

timeouts:
  job:
    minutes: 30
  action:
    minutes: 10

actions:
  - deploy:
      to: flasher
      images: {}

  - boot:
      method: minimal
      reset: false
      prompts:
        - 'root@vboard:'

  - test:
      timeout:
        minutes: 15
      definitions:
        - name: csroute
          from: git
          repository: https://example.com/csroute.git
          path: results/ci/lava/csroute.yaml
          parameters:
            ARGS: --strict
            EXPECT: results/ci/lava/juno.expect
