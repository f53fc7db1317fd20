# SPDX-License-Identifier: GPL-2.0-or-later
# An example job. Replace the addresses with your lab's own.
job_name: csroute on Juno
device_type: juno
priority: medium
visibility: public

timeouts:
  job:
    minutes: 60
  action:
    minutes: 10

actions:
  - deploy:
      to: tftp
      kernel:
        url: https://example.com/juno/Image
        type: image
      dtb:
        url: https://example.com/juno/juno.dtb
      modules:
        url: https://example.com/juno/modules.tar.xz
        compression: xz
      # Any root file system that loads the CoreSight modules and has the static csroute on PATH.
      nfsrootfs:
        url: https://example.com/juno/rootfs.tar.xz
        compression: xz

  - boot:
      method: u-boot
      commands: nfs
      auto_login:
        login_prompt: 'login:'
        username: root
      prompts:
        - 'root@(.*):[/~]#'

  - test:
      # --all takes about three minutes on the virtual Juno, and has never been timed on a real one.
      timeout:
        minutes: 30
      definitions:
        - name: csroute
          from: git
          repository: https://example.com/csroute.git
          path: results/ci/lava/csroute.yaml
          parameters:
            ARGS: --all --strict
            EXPECT: results/ci/lava/juno.expect
