# SPDX-License-Identifier: GPL-2.0-or-later
metadata:
  format: Lava-Test Test Definition 1.0
  name: csroute
  description: Prove that every Arm hardware trace route delivers the exact trace of what ran.
  scope:
    - functional

params:
  # The static arm64 binary: a name on PATH, or a path.
  CSROUTE: csroute
  # For `csroute run`. With --strict, a board that has lost its trace hardware fails.
  ARGS: --strict
  # An --expect file, by its path in the repository that this definition is from. LAVA puts all of that on the board.
  EXPECT: ""
  # The board's name. By default it is CSROUTE_BOARD from the environment in the device's dictionary.
  BOARD: ""

run:
  steps:
    # With --lava, each result is on the console before the next test starts. The exit status covers the rest:
    # a missing binary, bad arguments, a crash, or a regression against a baseline.
    # With --embed, the job's log is enough for `csroute extract` to rebuild the run's folder.
    - set -f
    - board=${BOARD:-${CSROUTE_BOARD-}}
    - set -- ${EXPECT:+--expect "$EXPECT"} ${board:+--label "board=$board"} ${LAVA_JOB_ID:+--label "lava-job=$LAVA_JOB_ID"}
    - status=0
    - '"$CSROUTE" run --lava --embed "$@" $ARGS || status=$?'
    - case $status in 0) result=pass ;; 4) result=skip ;; *) result=fail ;; esac
    - lava-test-case exit-status --result $result
