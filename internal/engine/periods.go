package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// A period's run is created in the commit that makes the period RUNNING, and ends in the commit that ends the period.
// So no crash can run a period twice, or leave it waiting for a run that is over.

// task is what is being done for one period. Its functions are nil until that has begun.
type task struct{ again, stop func() }

func (job *liveJob) begin(number int) *task {
	job.tasks[number] = &task{}
	return job.tasks[number]
}

func (job *liveJob) release(number int) {
	if t := job.tasks[number]; t != nil && t.stop != nil {
		t.stop()
	}
	delete(job.tasks, number)
}

func (e *Engine) performForJob(job *liveJob, effect coordinator.Effect) {
	switch effect := effect.(type) {
	case coordinator.Watch:
		e.watch(job, effect)
	case coordinator.LookAgain:
		if t := job.tasks[effect.Number]; t != nil && t.again != nil {
			t.again()
		}
	case coordinator.Open:
		e.open(job, effect)
	case coordinator.Produce:
		job.begin(effect.Number).stop = e.Schedules.Produce(effect.Occasion)
	case coordinator.Release:
		job.release(effect.Number)
	case coordinator.Tell:
		e.tellRunOfPeriod(effect)
	case coordinator.Clean:
		e.clean(job, effect)
	case coordinator.Wake:
		e.setAlarm(&job.alarm, effect.At, func() { e.sendJob(job, coordinator.Woke{}) })
	}
}

// watch starts after the commit, when a reload has told of every output that is still being written.
func (e *Engine) watch(job *liveJob, w coordinator.Watch) {
	t := job.begin(w.Number)
	e.afterCommit(func() {
		if job.tasks[w.Number] != t {
			return
		}
		t.again, t.stop = e.Schedules.Watch(w.Version, func(look coordinator.Look) {
			verdict := w.Check(e.now(), w.Since, look)
			e.post(func() {
				if job.tasks[w.Number] == t {
					e.sendJob(job, coordinator.Checked{Number: w.Number, Verdict: verdict})
				}
			})
		})
	})
}

// open only reads, so it need not wait for the commit. Runs start in the order in which they were opened, and so queue for a lock in it.
func (e *Engine) open(job *liveJob, o coordinator.Open) {
	ctx, cancel := context.WithCancel(context.Background())
	t := job.begin(o.Number)
	before, posted := job.opened, make(chan struct{})
	t.stop, job.opened = cancel, posted
	go func() {
		defer close(posted)
		definition, inputs, fault := e.Schedules.OpenRun(ctx, o.Version, o.Properties)
		if before != nil {
			<-before
		}
		e.post(func() {
			switch {
			case job.tasks[o.Number] != t:
			case fault != nil:
				e.sendJob(job, coordinator.Opened{Number: o.Number, Fault: fault})
			default:
				e.startPeriod(job, o, definition, inputs)
			}
		})
	}()
}

func (e *Engine) startPeriod(job *liveJob, o coordinator.Open, definition *model.Workflow, inputs *workflow.Inputs) {
	if o.Mend != "" {
		switch run, err := e.find(o.Mend, definition); {
		case errors.Is(err, workflow.ErrNotStored): // it has been purged, so all of it runs again
		case err != nil:
			e.broken = err
			return
		case run.LockState == workflow.LockStuck:
			e.sendJob(job, coordinator.Opened{Number: o.Number, Fault: model.AsFault(errStuck(run), model.SeverityError, "E0805")})
			return
		default:
			e.sendJob(job, coordinator.Opened{Number: o.Number, RunID: run.ID})
			e.send(run.ID, workflow.Rerun{Inputs: inputs})
			return
		}
	}
	record := workflow.Record{ID: e.NewID(), ParentID: coordinator.PeriodID(job.ID, o.Number), Created: e.now()}
	run := e.adopt(workflow.New(record, definition, inputs))
	e.sendJob(job, coordinator.Opened{Number: o.Number, RunID: run.ID})
	e.start(run)
}

func (e *Engine) tellPeriod(run *liveRun) {
	if id, number, _ := coordinator.SplitPeriodID(run.ParentID); e.jobs[id] != nil {
		e.sendJob(e.jobs[id], coordinator.RunChanged{Number: number, Run: run.Record})
	}
}

func (e *Engine) tellRunOfPeriod(tell coordinator.Tell) {
	run := e.findOrBreak(tell.RunID)
	if run == nil {
		return
	}
	switch tell.Event.(type) {
	case workflow.Kill:
		e.send(run.ID, tell.Event)
	case workflow.Resume:
		// Resuming a run that may still have a process takes a person who has looked at that run.
		if e.start(run); !e.isUnconfirmed(run) {
			e.tellFamily(run.ID, tell.Event)
		}
	default:
		e.tellFamily(run.ID, tell.Event)
	}
}

func (e *Engine) isUnconfirmed(run *liveRun) bool {
	return run.Unconfirmed() || slices.ContainsFunc(run.Steps, func(step *workflow.Step) bool {
		child := e.runs[step.Child()]
		return child != nil && e.isUnconfirmed(child)
	})
}

// clean waits for the job's last clean-up, which a reload may have cut off in the middle of a folder.
func (e *Engine) clean(job *liveJob, c coordinator.Clean) {
	if job.cleaning == nil {
		job.cleaning, job.stopCleaning = context.WithCancel(context.Background())
	}
	e.afterCommit(func() {
		before, done := e.cleanups[job.ID], make(chan struct{})
		e.cleanups[job.ID] = done
		go func() {
			if before != nil {
				<-before
			}
			faults := map[int]error{}
			for _, number := range slices.Sorted(maps.Keys(c.Periods)) {
				faults[number] = e.Schedules.Clean(job.cleaning, c.Periods[number])
			}
			close(done)
			e.post(func() {
				if e.cleanups[job.ID] == done {
					delete(e.cleanups, job.ID)
				}
				e.sendJob(job, coordinator.Cleaned{Faults: faults})
			})
		}()
	})
}
