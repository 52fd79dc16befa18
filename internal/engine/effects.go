package engine

import (
	"time"

	"github.com/howdah-dev/howdah/internal/core/admission"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// perform does at once what only changes memory, and leaves the rest until after the commit.
func (e *Engine) perform(run *liveRun, effect workflow.Effect) {
	switch effect := effect.(type) {
	case workflow.Ask:
		e.ask(run, effect)
	case workflow.Request:
		if effect.Type == model.SubWorkflowType {
			// It takes no slot: a parent that held the last one would wait for ever for its child.
			e.send(run.ID, workflow.Admitted{Seq: effect.Seq})
		} else {
			e.requestSlot(run, effect.Seq)
		}
	case workflow.Withdraw:
		e.unpark(stepKey{run.ID, effect.Seq})
		e.slots.Release(stepKey{run.ID, effect.Seq})
	case workflow.Launch:
		e.launch(effect.Attempt)
	case workflow.Stop:
		e.stop(run, effect.Seq)
	case workflow.Wake:
		e.setTimer(run, effect.Seq, effect.At)
	}
}

// ticketOf makes all the runs of a schedule one job, and puts a backfill just behind the rest of its priority.
func (e *Engine) ticketOf(run *liveRun) admission.Ticket {
	if parent := e.runs[run.ParentID]; parent != nil {
		return parent.ticket
	}
	priority, _ := model.ReadPriority(run.Inputs.Conf) // an error has refused the submission
	ticket := admission.Ticket{Job: run.ID, Priority: 2 * priority}
	if job, _, ok := coordinator.SplitPeriodID(run.ParentID); ok {
		ticket.Job = job
	}
	if run.Inputs.Conf[model.BackfillProperty] != "" {
		ticket.Priority--
	}
	return ticket
}

// ticket gives a sub-workflow's step the pool of the run above it, unless it has its own. An engine with no pools needs none.
func (e *Engine) ticket(key stepKey) admission.Ticket {
	run := e.runs[key.run]
	if run == nil {
		return admission.Ticket{}
	}
	ticket := run.ticket
	for seq := key.seq; run != nil && ticket.Pool == "" && e.Pools != nil; run, seq = e.runs[run.ParentID], run.ParentSeq {
		ticket.Pool = model.Pool(run.Inputs.Conf, run.Steps[seq-1].Node)
	}
	return ticket
}

func (e *Engine) requestSlot(run *liveRun, seq int) {
	if key := (stepKey{run.ID, seq}); !e.park(run, key) {
		e.slots.Request(key, e.ticket(key))
	}
}

func (e *Engine) admit() {
	if e.paused {
		return
	}
	for key, ok := e.slots.Next(); ok; key, ok = e.slots.Next() {
		if a := e.attempts[key]; a != nil {
			a.giveSlotBack()
		} else {
			run := e.runs[key.run]
			e.send(key.run, workflow.Admitted{Seq: key.seq, Place: e.Runner.Place(run.Inputs, run.Steps[key.seq-1])})
		}
	}
}

func (e *Engine) ask(run *liveRun, ask workflow.Ask) {
	run.asking++
	inputs := run.Inputs
	e.afterCommit(func() {
		go func() {
			answer := e.Runner.Answer(run.questions, inputs, ask.Question)
			e.post(func() {
				if run.asking--; e.runs[run.ID] == run {
					e.send(run.ID, workflow.Answered{Seq: ask.Seq, Question: ask.Question, Answer: answer})
				}
			})
		}()
	})
}

func (e *Engine) setTimer(run *liveRun, seq int, at time.Time) {
	if old := run.timers[seq]; old != nil {
		old.Stop()
		delete(run.timers, seq)
	}
	if at.IsZero() {
		return
	}
	var timer *time.Timer
	timer = e.after(at, func() {
		if run.timers[seq] == timer && e.runs[run.ID] == run {
			delete(run.timers, seq)
			e.send(run.ID, workflow.Woke{Seq: seq})
		}
	})
	run.timers[seq] = timer
}
