# SPDX-License-Identifier: GPL-2.0-or-later
# One shard of a driver check. Submit it once for each shard, with 1/4 replaced, and your own patch's address.
job_name: csroute driver check 1/4
device_type: csroute-check
priority: medium
visibility: public

context:
  # Also --board=NAME, --explore=SECONDS, --seed=N, and the names of cases.
  extra_options: [--shard=1/4, --kernel=new]

timeouts:
  job:
    minutes: 60
  action:
    minutes: 5

actions:
  - deploy:
      to: flasher
      # With {} in place of the patch, the kernel is checked as it is.
      images:
        patch:
          url: https://example.com/series.mbx

  - boot:
      method: minimal
      reset: false

  - test:
      timeout:
        minutes: 50
      monitors:
        - name: csroute
          start: 'csroute-check: start'
          end: 'csroute-check: end'
          pattern: 'csroute-check: (?P<result>pass|fail|skip) (?P<test_case_id>\S+)\s'
