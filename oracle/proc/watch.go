package proc

import (
	"context"
	"time"
)

// member is one look at one process.
type member struct {
	pid, parent, group int
	busy               bool          // running, waiting for a core, or waiting for the disk
	cpu                time.Duration // its own
	reapedCPU          time.Duration // of the children that it has waited for
	resident           int64
}

// usage is one look at a group.
type usage struct {
	busy     bool
	cpu      time.Duration
	resident int64
}

func measure(group int, strays, reaped bool) usage {
	var total usage
	for _, member := range members(group, strays) {
		total.busy = total.busy || member.busy
		total.cpu += member.cpu
		total.resident += member.resident
		if reaped {
			total.cpu += member.reapedCPU
		}
	}
	return total
}

// watch waits until ended is closed, ctx ends, or the group exceeds a limit. A worker is older than the call
// that is watched and minds its own children, so only its own CPU time since the first look counts.
func (s *Sandbox) watch(ctx context.Context, limits Limits, ended, flooded <-chan struct{}, worker bool) (Excess, error) {
	pause := limits.pause(0, 0)
	timer := time.NewTimer(pause)
	defer timer.Stop()
	var before, spent, idle time.Duration
	for first := true; ; first = false {
		select {
		case <-ended:
			return "", nil
		case <-flooded:
			return TooMuchOutput, nil
		case <-ctx.Done():
			return "", ctx.Err()
		case <-timer.C:
		}
		now := measure(s.group(), false, !worker)
		if !now.busy && !worker {
			now = measure(s.group(), true, true)
		}
		if first && worker {
			before = now.cpu
		}
		// Pauses are counted, not the clock: this process may itself have been stopped or starved.
		if !now.busy && now.cpu-before <= spent {
			idle += pause
		}
		spent = max(spent, now.cpu-before)
		switch {
		case limits.Memory > 0 && now.resident > limits.Memory:
			return TooMuchMemory, nil
		case limits.CPU > 0 && spent >= limits.CPU:
			return TooMuchCPU, nil
		case limits.Idle > 0 && idle >= limits.Idle:
			return TooLongIdle, nil
		}
		pause = limits.pause(spent, idle)
		timer.Reset(pause)
	}
}

// pause returns the time to the next look, which reads all of /proc and so is put off until a limit may be near.
func (l Limits) pause(spent, idle time.Duration) time.Duration {
	const shortest, longest = 20 * time.Millisecond, 250 * time.Millisecond
	pause := longest
	if l.CPU > 0 {
		pause = min(pause, l.CPU-spent)
	}
	if l.Idle > 0 {
		pause = min(pause, l.Idle/4, l.Idle-idle)
	}
	return max(pause, shortest)
}

// inGroup returns those of candidates that are in the group, or descend from one that is.
func inGroup(candidates []member, group int) []member {
	children := make(map[int][]member)
	var found []member
	for _, candidate := range candidates {
		if candidate.group == group {
			found = append(found, candidate)
		} else {
			children[candidate.parent] = append(children[candidate.parent], candidate)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
	}
	return found
}
