csroute(1)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

csroute - prove that Arm hardware trace routes deliver the exact trace

# SYNOPSIS

*csroute* _COMMAND_ [_OPTION_]...

*csroute --help* | *--version*

# DESCRIPTION

csroute finds every CoreSight route from a CPU to a sink, traces a seeded
program through each, and compares the decoded trace with a prediction,
instruction by instruction. When routes fail it names the stage, and the links
or devices that would explain it. It also tests Arm SPE and HiSilicon PTT.

Recording needs an arm64 machine and, for most cases, root. Reading topologies,
captures and results works anywhere.

A _DEVICE_ is a kernel name such as tmc_etr0, or an id such as 20070000-etr.
Kernel names follow probe order; ids are the same on every boot.

A _RUN_ is a run's folder, its results.json, or the log of a console on which
*run --embed* printed it. _LOG_:_N_ is the Nth run of a log that has several.
A results.json or a log may be gzipped. *diff*, *report*, *history* and *merge*
also take the folder of a driver check.

# COMMANDS

@COMMANDS@

# EXIT STATUS

*0*
	Something ran and nothing failed.

*1*
	A test failed, broke or timed out, the run is incomplete, *doctor* found an
	error, *discover* has a correction or an unresolved route, *diff* found a
	regression, or a capture or a log is damaged.

*2*
	Bad usage or unreadable input. One line on standard error gives the cause.

*4*
	Everything skipped.

*125*
	With *run --bisect*: neither a pass nor a failure.

# FILES

_DIR_/results.json
	The run so far, replaced atomically after each test.

_DIR_/_TEST_/
	A failed test's evidence, with a perf.data that *perf*(1) opens. Only its
	owner can read it.

/etc/csroute/labels
	A _KEY_=_VALUE_ on each line, as for *run --label*.

/run/csroute/undo
	What a run has changed on the machine and not yet restored.

_PREFIX_/share/csroute/
	JSON Schemas, jq recipes, and glue for LAVA, kselftest and perf test.

_PREFIX_/share/doc/csroute/
	The manual, which starts at README.md, and CHANGELOG.md.

# EXAMPLES

Test a board, and make a page of the results:

```
csroute run -o today
csroute report today --format html >today/report.html
```

Fail if anything got worse than yesterday:

```
csroute run --strict --baseline yesterday
```

Try one route a hundred times:

```
csroute run route --cpu 3 --sink 20070000-etr --repeat 100
```

# SEE ALSO

*csroute-vboard*(1), *perf-record*(1), *perf-arm-spe*(1)
