csroute-vboard(1)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

csroute-vboard - run Linux's trace drivers on a virtual Arm board

# SYNOPSIS

*csroute-vboard* [_OPTION_]... [_CASE_]... [*--* _COMMAND_...]

*csroute-vboard* *--check-drivers* [_OPTION_]... *-o* _DIR_

*csroute-vboard* *--replay* _FILE_ [_OPTION_]...

# DESCRIPTION

csroute-vboard boots an unmodified arm64 kernel under QEMU, on a model of
CoreSight and SPE hardware built from a device tree, and runs _COMMAND_ there as
root. With no command it runs *csroute run*, and passes on that command's cases
and options, such as *--strict*, *--expect* and *--bisect*.

With *--check-drivers* it boots eight small boards, runs the cases on them,
and ends with one verdict on the drivers. With *--tree* or *--patch* it first
builds the drivers, and the verdict is relative to the commit before the
patches. _DIR_ gets a folder for each boot, the verdict in _summary.txt_ and
_summary.json_, and the lines of the drivers that ran in _coverage.info_.

*--explore* then goes on with drawn boards and injected failures. It saves each
finding in _DIR_/explore as a short text file, which *--replay* boots again.

The first use fetches QEMU, a kernel and busybox from Debian into a cache. That
needs apt and a network, but not root.

A pass shows that the drivers and the harness work together. It says nothing
about silicon.

# OPTIONS

@OPTIONS@

# EXIT STATUS

The command's own, except:

*1*
	The guest hung or panicked during the command, or a driver broke one of the
	hardware's rules, which _breaches.json_ then lists. It is also the status if
	the command passed, but one of its files had to be renamed because the
	output folder already had that name.

*2*
	Bad usage or unreadable input.

*125*
	The command was never reached. *git bisect run* takes this as "skip".

With *--check-drivers* it is *0* if the drivers passed, and *1* if they did not,
even if they did not build or the kernel never booted. It is *125* if this
machine or the base leaves no way to tell. With *--replay* it is *1* if the
experiment fails, and *125* if every test of it skipped.

# ENVIRONMENT

*CSROUTE_CACHE*
	Where fetched parts are kept. The default is $XDG_CACHE_HOME/csroute, or
	~/.cache/csroute.

*CSROUTE_MIRROR*
	The Debian mirror. The default is the one that apt already uses.

# EXAMPLES

Test a virtual Neoverse N2 on the newer kernel:

```
csroute-vboard --board n2 --kernel new
```

See what a dead funnel port looks like:

```
csroute-vboard --fault dead-link@230c0000-funnel:1 -o broken
```

Test your own kernel:

```
csroute-vboard --kernel arch/arm64/boot/Image --modules .
```

Check a series of commits, or a mailbox against Debian's newer kernel:

```
csroute-vboard --check-drivers --tree ~/linux --range origin/master..HEAD -o check
csroute-vboard --check-drivers --kernel new --patch series.mbx -o check2
```

Run a shell test of your own on each of the check's boards, and nothing else:

```
csroute-vboard --check-drivers --script size.sh script -o check
```

Get a shell on the board's serial console, which Ctrl-] ends:

```
csroute-vboard --board n2 --shell
```

Debug a driver in gdb-multiarch, and list what it does to the registers:

```
csroute-vboard --modules . --gdb --log-registers registers.txt route --cpu 0
```

# SEE ALSO

*csroute*(1)
