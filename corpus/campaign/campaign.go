// Package campaign tests generated programs, and keeps a finding for each bug in a folder that lasts from run to run.
//
// Each job runs one loop (see job.loop). It takes an input from the source, and screens its programs: one build and
// one run each. Triage counts a failure as a hit where a known finding explains it, and queues the rest. A queued
// failure is confirmed, shrunk, blamed and stored, and only then compared with the findings in the store.
package campaign

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/diffcc/diffcc/compiler"
	"github.com/diffcc/diffcc/corpus"
	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle"
	"github.com/diffcc/diffcc/oracle/toolchain"
)

// Campaign describes a run. Without Explore, program k is that of the seed Seed+k.
type Campaign struct {
	Toolchain toolchain.Config
	Out       string // the folder

	Seed     *uint64       // nil goes on where the folder's last run stopped, or else draws one
	Size     int           // 0 is the generator's default
	Features *gen.Features // nil is all that each compiler takes, extensions included
	Shard    Shard
	// Explore draws flags for gcc and clang, and varies the inputs that made them do something rare.
	Explore  bool
	LeaveOut []Technique

	Corpus               string   // a folder of C files, to test variants of in place of generated programs
	IncludeDirs, Defines []string // for those files

	// The run ends at the first of these that is not zero, or when its context does.
	Time        time.Duration
	Programs    int64 // of the whole campaign, not of this shard
	MaxFindings int
	ReplayOnly  bool // test no new program, but finish what the folder holds

	Jobs int // 0 is one a core
	// Worker is the command line of a process that calls ServeWorker. With it, each job screens in such a process,
	// and the campaign survives a hang or stack overflow of the built-in compiler.
	Worker []string

	Observer Observer
	// Tamper is that of toolchain.Toolchain. With it, there are no workers.
	Tamper func(*compiler.Config)
}

// Shard is share Index of Count, from 1. The zero value is the whole.
type Shard struct{ Index, Count int64 }

func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Summary is the state of a run. Its findings are copies.
type Summary struct {
	corpus.Run
	Findings  []*corpus.Finding // all in the folder
	Checked   map[string]bool   // the IDs of those that this run found or replayed
	Shrinking int
}

// run is a campaign under way.
type run struct {
	Campaign
	planner  *planner
	observer *observer
	tally    *tally
	store    *store

	// screening ends at an interruption, at the time limit, or with the last finding that is wanted.
	screening     context.Context
	stopScreening context.CancelFunc
	// finishing ends only at an error, or just after the time limit. Shrinks under way go on until then.
	finishing context.Context
	deadline  time.Time // zero if there is none
}

// grace is how long shrinks may go on after the time limit.
const grace = 1500 * time.Millisecond

// Run runs the campaign, until a limit is reached or ctx ends.
func (c Campaign) Run(ctx context.Context) (Summary, error) {
	return c.session(ctx, func(r *run, triage *triager) error {
		source, err := r.newSource()
		if err != nil {
			return err
		}
		var jobs errgroup.Group
		for range r.jobs() {
			jobs.Go(func() error {
				j := r.newJob(source, triage)
				defer j.close()
				err := j.loop()
				if err != nil {
					r.stopScreening()
				}
				return err
			})
		}
		return jobs.Wait()
	})
}

func (c Campaign) jobs() int { return cmp.Or(c.Jobs, runtime.GOMAXPROCS(0)) }

// session opens the toolchain and the folder, replays what is known, and saves and shows progress while work runs.
func (c Campaign) session(ctx context.Context, work func(*run, *triager) error) (summary Summary, err error) {
	if c.Shard != (Shard{}) && (c.Shard.Index < 1 || c.Shard.Index > c.Shard.Count) {
		return Summary{}, fmt.Errorf("there is no shard %d of %d: they count from 1", c.Shard.Index, c.Shard.Count)
	}
	started := time.Now()
	r := &run{Campaign: c, observer: &observer{Observer: c.Observer}}
	if r.planner, err = c.newPlanner(ctx, r.observer); err != nil {
		return Summary{}, err
	}
	defer r.planner.judge.Close()
	folder, err := corpus.Open(cmp.Or(c.Out, "diffcc-out"))
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	r.begin(folder, started)
	defer r.setLimits(ctx, started)()

	triage := newTriager(r)
	if err = r.replayFolder(triage); err == nil {
		err = r.supervise(func() error { return work(r, triage) })
	}
	if r.screening.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)) {
		err = nil
	}
	err = errors.Join(err, triage.keepUnexamined(), r.store.regroup(), r.store.flush(r.tally.mark()))
	return r.summary(), cmp.Or(err, r.tally.checkTested(ctx))
}

// begin adds the run to the folder.
func (r *run) begin(folder *corpus.Folder, started time.Time) {
	seed, resumed := folder.NextSeed()
	if r.Seed != nil {
		seed = *r.Seed
	} else if !resumed {
		seed = mathrand.Uint64N(1e12) // small enough for any JSON reader
	}
	record := corpus.Run{
		ID: rand.Text(), Version: toolchain.OwnVersion(), Started: started.UTC(), Seed: seed, Next: seed, Shard: r.Shard.String(),
	}
	r.tally = &tally{run: record}
	r.store = newStore(folder, record, r.observer, r.MaxFindings)
	r.observer.started(seed)
}

// setLimits makes the run's contexts, and returns what releases them.
func (r *run) setLimits(ctx context.Context, started time.Time) (release func()) {
	r.screening, r.stopScreening = context.WithCancel(ctx)
	finishing, abandon := context.WithCancel(context.WithoutCancel(ctx))
	r.finishing, r.store.whenFull = finishing, r.stopScreening
	var timers []*time.Timer
	if r.Time > 0 {
		r.deadline = started.Add(r.Time)
		timers = append(timers, time.AfterFunc(time.Until(r.deadline), r.stopScreening),
			time.AfterFunc(time.Until(r.deadline)+grace, abandon))
	}
	return func() {
		for _, timer := range timers {
			timer.Stop()
		}
		r.stopScreening()
		abandon()
	}
}

// saveEvery is how long counts, hits and the progress of a shrink may stay off the disk.
const saveEvery = 2 * time.Second

// supervise shows progress and saves the counts until work returns.
func (r *run) supervise(work func() error) error {
	done := make(chan error)
	go func() { done <- work() }()
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	var saved time.Time
	var saveError error
	for {
		select {
		case err := <-done:
			return cmp.Or(saveError, err)
		case <-ticker.C:
		}
		r.observer.progress(r.summary)
		if time.Since(saved) >= saveEvery && saveError == nil {
			saved, saveError = time.Now(), r.store.flush(r.tally.mark())
		}
		if saveError != nil {
			r.stopScreening()
		}
	}
}

func (r *run) summary() Summary {
	summary := r.store.snapshot()
	summary.Run = r.tally.current()
	return summary
}

// keep stores an incident and counts it.
func (r *run) keep(incident *corpus.Incident) error {
	r.tally.add(corpus.Progress{Incidents: 1})
	if incident.Kind != oracle.Discarded {
		r.observer.noteOnce(string(incident.Kind), "seed %d: %s (kept as %s)",
			incident.Generator.Seed, firstLine(incident.Reason), incident.Path())
	}
	return r.store.keep(incident)
}

// keepFrom passes on the notes of a verdict on a program, and stores its incidents.
func (r *run) keepFrom(verdict oracle.Verdict, origin corpus.Generator, text []byte) error {
	for _, note := range verdict.Notes {
		if !slices.ContainsFunc(verdict.Incidents, func(i oracle.Incident) bool { return i.Reason == note }) {
			r.observer.noteOnce("note", "%s", note)
		}
	}
	for _, incident := range verdict.Incidents {
		if err := r.keep(&corpus.Incident{Incident: incident, Generator: origin, Text: text}); err != nil {
			return err
		}
	}
	return nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
