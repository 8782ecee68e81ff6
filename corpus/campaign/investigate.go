package campaign

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/diffcc/diffcc/corpus"
	"github.com/diffcc/diffcc/corpus/shrink"
	"github.com/diffcc/diffcc/corpus/triage"
	"github.com/diffcc/diffcc/gen"
	"github.com/diffcc/diffcc/oracle"
)

// shrinkTime bounds a campaign's work on one program.
const shrinkTime = 5 * time.Minute

// investigate takes a task from next through confirming, shrinking and blame to the store.
func (t *triager) investigate(queued *task) error {
	started, class := time.Now(), queued.failed.Class()
	isNew, err := t.pursue(queued)
	t.store.release()
	if !isNew {
		t.charge(&t.shrinking, time.Since(started))
	}
	t.mutex.Lock()
	delete(t.underWay, class)
	t.mutex.Unlock()
	if errors.Is(err, context.Canceled) { // the time is up
		t.resume(queued)
		return nil
	}
	if err != nil || queued.incident == nil {
		return err
	}
	return t.store.forget(queued.incident)
}

func (t *triager) pursue(queued *task) (isNew bool, err error) {
	judge, err := t.planner.judge.For(t.finishing, queued.failed.Setup)
	if err != nil {
		return false, err
	}
	if queued.finding != nil {
		return t.finish(judge, queued.finding, *queued.failed, false)
	}
	if explained, err := t.experiment(judge, queued); explained || err != nil {
		return false, err
	}
	confirmed, err := t.confirm(judge, queued)
	if confirmed == nil {
		return false, err
	}
	queued.finding, err = t.store.open(confirmed)
	if queued.finding == nil || err != nil {
		return false, err
	}
	return t.finish(judge, queued.finding, *confirmed, queued.explainedBy != nil)
}

// experiment reports whether the workaround of a known finding cures a failure too, and counts the hit. That does
// not prove one bug, so it only replaces a shrink that the budget has no room for, or that the user does not want.
func (t *triager) experiment(judge *oracle.Oracle, queued *task) (explained bool, err error) {
	const mostTried = 3
	t.mutex.Lock()
	overdrawn := t.shrinking.left() <= 0
	t.mutex.Unlock()
	if queued.explainedBy != nil || !queued.failed.Ran() {
		return false, nil
	}
	program := queued.failed.Program()
	if queued.isolated != nil {
		program.Text = queued.isolated
	}
	var examination *oracle.Examination
	tried := 0
	for _, candidate := range t.store.candidates(queued.failed.Class()) {
		for _, flags := range candidate.workarounds {
			setup := queued.failed.With(flags...)
			if !overdrawn && !candidate.ignored || tried == mostTried || !judge.Toolchain.Allows(judge.Toolchain.Named(setup.Compiler), setup) ||
				!slices.ContainsFunc(candidate.prints, func(f triage.Fingerprint) bool { return f.Resemblance(queued.traits) >= 0.5 }) {
				continue
			}
			tried++
			if examination == nil {
				examination = judge.Examine(t.finishing, program, 0)
			}
			symptom, obstacle, err := judge.Observe(t.finishing, setup, examination)
			if err != nil {
				return false, err
			}
			if symptom == nil && obstacle == "" {
				t.mutex.Lock()
				defer t.mutex.Unlock()
				if t.explain(queued, candidate) {
					t.queue = append(t.queue, queued)
				}
				return true, nil
			}
		}
	}
	return false, nil
}

// confirm judges the failing unit alone by every rule, or else the whole program, for it may fail only in company.
func (t *triager) confirm(judge *oracle.Oracle, queued *task) (*corpus.Reproducer, error) {
	failed := queued.failed
	var verdict oracle.Verdict
	for _, text := range [][]byte{queued.isolated, failed.Repro} {
		if text == nil {
			continue
		}
		program := failed.Program().With(text)
		examination := judge.Examine(t.finishing, program, 0)
		examination.Provisional = true
		var err error
		if verdict, err = judge.JudgeWith(t.finishing, examination, []oracle.Setup{failed.Setup}); err != nil {
			return nil, err
		}
		if err := t.keepFrom(verdict, failed.Generator, text); err != nil {
			return nil, err
		}
		if len(verdict.Symptoms) > 0 {
			confirmed := corpus.NewReproducer(verdict.Symptoms[0], program)
			confirmed.Original, confirmed.Generator, confirmed.Tokens = failed.Repro, failed.Generator, shrink.Tokens(text)
			return confirmed, describe(t.finishing, judge, confirmed)
		}
	}
	if verdict.Unjudged != "" {
		t.observer.noteOnce("note", "seed %d: %s", failed.Generator.Seed, firstLine(verdict.Unjudged))
		return nil, nil
	}
	if len(verdict.Incidents) > 0 || queued.incident != nil {
		return nil, nil
	}
	incident := oracle.Incident{
		Kind: oracle.Flaky, Setup: failed.Setup, Reason: failed.Title() + " was seen and did not repeat\n" + failed.Evidence(),
	}
	return nil, t.keep(&corpus.Incident{Incident: incident, Generator: failed.Generator, Text: failed.Repro})
}

// finish shrinks and blames the program of a stored finding, and settles the finding.
func (t *triager) finish(judge *oracle.Oracle, finding *corpus.Finding, r corpus.Reproducer, audit bool) (isNew bool, err error) {
	spoken, err := t.planner.languageOf(t.finishing, r.Plain())
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(t.finishing, shrinkTime)
	defer cancel()
	first, saved := r.Symptom, time.Now()
	adopt := func(best shrink.Result) { r.Repro, r.Symptom, r.Tokens = best.Text, best.Symptom, best.Tokens }
	options := shrink.Options{Jobs: 1, Avoid: (gen.AllFeatures | gen.Extensions) &^ spoken.Features, OnBest: func(best shrink.Result) error {
		if time.Since(saved) < saveEvery { // a kill loses no more than a few seconds of a long shrink
			return nil
		}
		saved = time.Now()
		adopt(best)
		return t.store.update(finding, r)
	}}
	if t.MaxFindings == 1 { // the other jobs may start none
		options.Jobs = t.jobs()
	}
	small, err := shrink.Shrink(ctx, judge, r.Program(), r.Symptom, options)
	if none, ok := errors.AsType[*shrink.NoSymptomError](err); ok {
		return false, t.withdraw(judge, finding, r, none)
	}
	if err == nil {
		adopt(small)
		r.Shrunk = t.finishing.Err() == nil
		if !strings.Contains(string(r.Repro), "#") { // what the preprocessor was given is spelt out
			r.IncludeDirs, r.Defines = nil, nil
		}
		// What is small by now is worth the moment that its blame takes, even after the time limit.
		blaming, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(t.finishing, func() { time.AfterFunc(grace, cancel) })()
		err = cmp.Or(describe(blaming, judge, &r), analyse(blaming, judge, &r, first))
	}
	if err != nil && t.finishing.Err() == nil {
		return false, err
	}
	if err != nil && audit { // it has been counted as a hit
		return false, t.store.withdraw(finding)
	}
	t.mutex.Lock()
	t.store.rank(r.Class(), t.spectrum(r.Class()), &r.Fingerprint)
	t.mutex.Unlock()
	return t.store.settle(finding, r)
}

// withdraw deals with a failure that was confirmed, and of which no shrunk form is: the refusal of an extension,
// an emulator's bug, or one that has stopped repeating.
func (t *triager) withdraw(judge *oracle.Oracle, finding *corpus.Finding, r corpus.Reproducer, why error) error {
	incident := oracle.Incident{Kind: oracle.Flaky, Setup: r.Setup, Reason: r.Title() + ": " + why.Error()}
	if r.Kind == oracle.RejectsValid {
		incident.Kind = oracle.ExtensionRefused
		t.mutex.Lock()
		t.harmless[r.Class()] = true
		t.mutex.Unlock()
	} else if verdict, err := judge.JudgeIn(t.finishing, r.Program(), []oracle.Setup{r.Setup}); err != nil {
		return err
	} else if len(verdict.Incidents) > 0 {
		incident = verdict.Incidents[0]
	}
	if err := t.keep(&corpus.Incident{Incident: incident, Generator: r.Generator, Text: r.Repro}); err != nil {
		return err
	}
	return t.store.withdraw(finding)
}
