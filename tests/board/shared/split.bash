# SPDX-License-Identifier: GPL-2.0-or-later
# The board `split`, for runner.bats and then strict.bats, whose last steps leave it broken.
boot_script split --board split <<-'END'
	devices=/sys/bus/coresight/devices
	state() { cat $devices/*/enable_s* $devices/*/ns_exlevel_vinst /sys/devices/system/cpu/online; ls /run/csroute; }
	enabled() { cat $devices/*/enable_sink | grep -q 1; }
	offline() { read -r cpus </sys/devices/system/cpu/online && [ "$cpus" = 0,2-3 ]; }
	child_of() { child= && read -r child _ 2>/dev/null </proc/$1/task/$1/children; [ -n "$child" ]; }
	# The sink stays enabled while the trace is judged, but by then the workload is gone.
	recording() { enabled && child_of $runner && child_of $child; }
	stopped() { grep -q '^State:.T' /proc/$1/status; }
	# Stops the test's process at a moment when CONDITION holds, and sets runner and worker.
	catch() {
		condition=$1 && shift
		csroute run "$@" --repeat 100 >/dev/null 2>&1 &
		runner=$!
		while kill -0 $runner; do
			$condition && child_of $runner || continue
			worker=$child
			kill -STOP $worker 2>/dev/null && sleep 0.2 && stopped $worker && $condition && return
			kill -CONT $worker 2>/dev/null
		done
	}
	# Ends the run once the next repeat has begun, so that the caught one has its result.
	end_after_next() {
		until [ ! -d /proc/$worker ] && recording; do kill -0 $runner || return; done
		kill -TERM $runner
	}

	step chosen csroute run route --cpu 2,3 --sink 230D0000-ETF --seed 7 --repeat 3 --keep -o chosen
	step again csroute run route --cpu 3 --seed 7 --keep -o again
	step overwrite csroute run route -o chosen
	step dry csroute run route --exclude 220c0000-funnel --dry-run
	step no-device csroute run --sink tmc_etr9
	dmesg >dmesg.txt

	chmod 777 /out
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	step denied su nobody -s /bin/sh -c 'csroute run route --cpu 0 -o denied'
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	step user su nobody -s /bin/sh -c 'csroute run route system-wide hotplug --cpu 0 -o user'

	echo 0 >/sys/devices/system/cpu/cpu3/online
	echo 'skip route.cpu3.*' >expect.txt
	step offline csroute run route -o offline
	step strict csroute run route --strict -o strict
	step declared csroute run route --strict --expect expect.txt -o declared
	step bisect csroute run --cpu 3 --bisect -o bisect
	echo 1 >/sys/devices/system/cpu/cpu3/online

	sink=$(basename /sys/bus/amba/devices/220d0000.etf/tmc_etf*)
	echo 1 >$devices/$sink/enable_sink && echo 1 >$devices/etm1/enable_source
	step busy csroute run route -o busy
	echo 0 >$devices/etm1/enable_source && echo 0 >$devices/$sink/enable_sink

	csroute run route --repeat 2 -o first >/dev/null 2>&1 &
	step second csroute run route system-wide -o second
	wait

	csroute run sysfs-mode --cpu 0 -o /tmp/settle >/dev/null
	state >before.txt
	catch enabled topology sysfs-mode --cpu 0 -o term && kill -TERM $runner
	step term wait $runner
	state >term.txt
	catch offline topology hotplug --cpu 1 -o int && kill -INT $runner
	step int wait $runner
	state >int.txt
	catch recording sysfs-mode --cpu 0 -o crash && kill -KILL $worker && end_after_next
	wait
	state >crash.txt
	catch recording sysfs-mode --cpu 0 --timeout 3 -o timeout && end_after_next
	wait
	state >timeout.txt
	catch enabled sysfs-mode --cpu 0 -o killed && kill -KILL $runner
	wait && sleep 0.5
	step doctor csroute doctor --format json
	step after csroute run route --cpu 0 -o after
	state >after.txt

	step whole csroute run --strict --cover route -o whole
	step taskset taskset 1 csroute run --strict --cover route -o taskset
	mkdir /cgroup && mount -t cgroup2 none /cgroup && mkdir /cgroup/one
	echo +cpuset >/cgroup/cgroup.subtree_control && echo 0 >/cgroup/one/cpuset.cpus
	step cpuset sh -c 'echo $$ >/cgroup/one/cgroup.procs && exec csroute run --strict --cover route -o cpuset'
	echo 0 >/sys/devices/system/cpu/cpu3/online
	step one-offline csroute run --strict --cover route -o one-offline
	step shared csroute run --strict concurrent -o shared
	step narrowed csroute run --strict --cpu 0 route -o narrowed
	echo 1 >/sys/devices/system/cpu/cpu3/online

	csroute run route --cpu 1 -o leaves >leaves.stdout 2>leaves.stderr &
	until read -r worker _ </proc/$!/task/$!/children || [ -n "$worker" ]; do :; done
	kill -STOP $! $worker
	echo 0 >/sys/devices/system/cpu/cpu1/online && echo 1 >/sys/devices/system/cpu/cpu1/online
	kill -CONT $! $worker
	wait $!
	echo $? >leaves.status

	rmmod coresight_tmc && echo none >/sys/bus/amba/devices/230d0000.etf/driver_override && modprobe coresight_tmc
	step lost csroute run route --cpu 0,3 --bisect -o lost
	step beside-lost csroute run route --cpu 0 --bisect -o beside-lost
	csroute expect lost >lost.expect
	step drafted csroute run route --cpu 0,3 --strict --expect lost.expect -o drafted

	cd /sys/bus/coresight/devices/etm0 && mount --bind /dev/null trcidr/trcidr8 && cd /out
	step register csroute run route metadata --cpu 0 -o register
END
