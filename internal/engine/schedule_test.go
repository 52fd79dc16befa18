package engine_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/store"
)

// The fake clock starts at 2000-01-01T00:00Z.

const (
	day        = 24 * time.Hour
	patient    = "<timeout>-1</timeout>"
	halfHourly = `frequency="30" start="2000-01-01T00:00Z" end="2030-01-01T00:00Z" timezone="UTC"`
)

// upTo gives each nominal time a duration of its own, the same whenever it is asked.
func upTo(most time.Duration, seed uint64) func(time.Time) time.Duration {
	return func(nominal time.Time) time.Duration {
		return time.Duration(rand.New(rand.NewPCG(seed, uint64(nominal.Unix()))).Int64N(int64(most/time.Second))) * time.Second
	}
}

func TestYearsOfSchedulesRunEachPeriodOnceThroughCrashesAndClockJumps(t *testing.T) {
	for seed := range uint64(3) {
		synctest.Test(t, func(t *testing.T) {
			w, luck := newWorld(t), rand.New(rand.NewPCG(seed, 0))
			w.late, w.takes = upTo(5*day, seed), upTo(30*time.Hour, seed+100)
			locked := props.Map{model.LockProperty: "shared"}
			schedules := map[string]*model.Schedule{
				"dst-C":   w.submit("dst-C", `frequency="${coord:days(2)}" start="1999-10-01T01:30Z" end="2002-01-01T00:00Z" timezone="Europe/Berlin"`, patient+"<concurrency>2</concurrency><throttle>3</throttle>", nil),
				"cron-C":  w.submit("cron-C", `frequency="0 6 L * MON" start="2000-01-01T00:00Z" end="2002-01-01T00:00Z" timezone="UTC"`, patient+"<concurrency>-1</concurrency>", locked),
				"month-C": w.submit("month-C", `frequency="${coord:months(1)}" start="1997-01-31T00:00Z" end="2002-01-01T00:00Z" timezone="UTC"`, patient+"<execution>LIFO</execution>", locked),
			}
			w.mu.Lock()
			w.luck = rand.New(rand.NewPCG(seed, 1))
			w.mu.Unlock()
			for w.now().Year() < 2002 {
				time.Sleep(time.Duration(luck.Int64N(int64(10 * day))))
				w.disturb(luck)
				if waiting := w.periods("dst-C", "WAITING", "READY"); len(waiting) > 3+2 { // a suspension takes two back
					t.Fatalf("seed %d: %d periods wait", seed, len(waiting))
				}
			}
			time.Sleep(200 * day)
			for id, schedule := range schedules {
				w.checkEachRanOnce(id, schedule)
			}
			if own, shared := mostAtOnce(w.ran(of("dst-C"))), mostAtOnce(w.ran(func(p *process) bool { return p.job != "dst-C" })); own != 2 || shared != 1 {
				t.Errorf("seed %d: %d ran at once with a concurrency of 2, and %d with one lock", seed, own, shared)
			}
		})
	}
}

func (w *world) disturb(luck *rand.Rand) {
	tell := func(event coordinator.Event) {
		for errors.Is(w.engine.TellJob(w.t.Context(), "dst-C", event, workflow.Audit{}), engine.ErrStore) {
			time.Sleep(time.Second)
		}
	}
	switch length := time.Duration(luck.Int64N(int64(6 * day))).Truncate(time.Second); luck.IntN(5) {
	case 0:
		w.jump(length - 2*day)
	case 1:
		tell(coordinator.Suspend{})
		synctest.Wait()
		before := len(w.ran(of("dst-C")))
		if w.crash(0); sleep(w.t.Context(), length) == nil && len(w.ran(of("dst-C"))) != before {
			w.t.Error("a suspended schedule started a step")
		}
		tell(coordinator.Resume{})
	case 2:
		w.crash(length)
	default:
		w.crash(0)
	}
}

func (w *world) checkEachRanOnce(id string, schedule *model.Schedule) {
	var want, got []int64
	for at := schedule.First(); at.Before(schedule.End); at = schedule.Timetable.After(at) {
		want = append(want, at.Unix())
	}
	for _, p := range w.ran(of(id)) {
		got = append(got, p.nominal.Unix())
	}
	job, err := w.Job(w.t.Context(), id)
	if slices.Sort(got); !slices.Equal(got, want) || job.Status != coordinator.Succeeded || job.Good != len(want) || err != nil {
		w.t.Errorf("%s is %s with %+v, and ran %d steps for %d periods; %v", id, job.Status, job.Tally, len(got), len(want), err)
	}
}

func TestAnOldScheduleCatchesUpInOrderAndDelaysNoNeighbour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.takes = func(time.Time) time.Duration { return time.Minute }
		w.submit("old-C", `frequency="60" start="1990-01-01T00:00Z" end="2030-01-01T00:00Z" timezone="UTC"`, "", nil)
		w.submit("new-C", halfHourly, "", nil)
		time.Sleep(100*time.Minute + time.Second)
		w.crash(0)
		synctest.Wait()
		old := w.ran(of("old-C"))
		if made := len(w.periods("old-C")); len(old) != 101 || made != 101+12 || !slices.IsSortedFunc(old, func(a, b *process) int { return a.nominal.Compare(b.nominal) }) {
			t.Errorf("%d periods were made and %d run, or they ran out of order", made, len(old))
		}
		neighbours := w.ran(of("new-C"))
		if len(neighbours) != 4 || slices.ContainsFunc(neighbours, func(p *process) bool { return !p.began.Equal(p.nominal) }) {
			t.Errorf("the neighbour ran %d times, or late", len(neighbours))
		}
	})
}

func TestAClockThatJumpsIsNoticedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.submit("1-C", halfHourly, "", nil)
		for _, c := range []struct {
			jump time.Duration
			want int
		}{{0, 1}, {2 * time.Hour, 5}, {-3 * time.Hour, 5}, {3*time.Hour + 30*time.Minute, 6}} {
			w.jump(c.jump)
			if synctest.Wait(); len(w.ran(of("1-C"))) != c.want {
				t.Errorf("after a jump of %s, %d have run", c.jump, len(w.ran(of("1-C"))))
			}
		}
	})
}

func TestEachOrderPicksFromABacklog(t *testing.T) {
	for order, want := range map[string]string{
		"FIFO":      "23:00 23:30 00:00 00:30",
		"LIFO":      "00:00 00:30 01:00 02:00",
		"LAST_ONLY": "00:00 00:30 01:00 02:00",
		"NONE":      "00:00 01:00 02:00",
	} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t)
			w.takes = func(time.Time) time.Duration { return 41 * time.Minute }
			w.submit("1-C", strings.Replace(halfHourly, "2000-01-01T00", "1999-12-31T23", 1), "<execution>"+order+"</execution>", nil)
			time.Sleep(125 * time.Minute)
			var got []string
			for _, p := range w.ran(of("1-C")) {
				got = append(got, p.nominal.UTC().Format("15:04"))
			}
			skipped := len(w.periods("1-C", "SKIPPED"))
			if strings.Join(got, " ") != want || skipped != map[string]int{"LAST_ONLY": 3, "NONE": 4}[order] {
				t.Errorf("%s ran %s, and skipped %d", order, got, skipped)
			}
		})
	}
}

func TestARerunWaitsAfreshAndWithinTheConcurrency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.late, w.takes = func(time.Time) time.Duration { return 3 * time.Hour }, func(time.Time) time.Duration { return time.Hour }
		w.submit("1-C", strings.Replace(halfHourly, "2030-01-01T00", "2000-01-01T01", 1), "<timeout>100</timeout>", nil)
		time.Sleep(131 * time.Minute)
		timedOut := w.periods("1-C", "TIMEDOUT")
		if len(timedOut) != 2 || timedOut[0].Modified.Sub(timedOut[0].Nominal) != 100*time.Minute {
			t.Fatalf("%d timed out", len(timedOut))
		}
		version, _ := w.Version(t.Context(), "1-C", 1)
		if err := errors.Join(w.Parse(version), w.engine.TellJob(t.Context(), "1-C", coordinator.Rerun{Periods: timedOut, Versions: []*coordinator.Version{version}}, workflow.Audit{})); err != nil {
			t.Fatal(err)
		}
		time.Sleep(day)
		if job, _ := w.Job(t.Context(), "1-C"); job.Status != coordinator.Succeeded || mostAtOnce(w.ran(of("1-C"))) != 1 {
			t.Errorf("it is %s, with %+v", job.Status, job.Tally)
		}
	})
}

func TestABackfillNeitherStarvesNorDoublesThroughCrashes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.takes = func(time.Time) time.Duration { return 7 * time.Minute }
		w.submit("1-C", halfHourly, "", nil)
		for _, from := range []time.Duration{-day, -2 * day} { // the second overlaps the first
			time.Sleep(44 * time.Minute)
			err := w.engine.CommandJob(t.Context(), "1-C", func(string) (coordinator.Event, error) {
				return coordinator.Fill{Backfill: &coordinator.Backfill{From: time.Now().Add(from), To: time.Now(), Missing: true, Concurrency: 2}, Stored: w.periods("1-C")}, nil
			}, workflow.Audit{})
			if err != nil {
				t.Fatal(err)
			}
		}
		for range 40 {
			time.Sleep(11 * time.Minute)
			w.crash(0)
		}
		seen := map[int64]int{}
		for _, p := range w.ran(of("1-C")) {
			if seen[p.nominal.Unix()]++; seen[p.nominal.Unix()] > 1 || !p.backfill && !p.began.Equal(p.nominal) {
				t.Errorf("the period of %s ran twice, or late at %s", p.nominal, p.began)
			}
		}
		if filled := w.ran(func(p *process) bool { return p.backfill }); len(filled) != 93 || mostAtOnce(filled) != 4 {
			t.Errorf("the backfills ran %d periods, %d at once", len(filled), mostAtOnce(filled))
		}
	})
}

func TestALockWhoseHolderMayBeAliveStaysUntilItIsReleased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.unreachable, w.takes = true, func(time.Time) time.Duration { return day }
		w.submit("1-C", halfHourly, "", props.Map{model.LockProperty: "db", model.LockProperty + ".max-hold": "10m"})
		time.Sleep(time.Hour)
		w.crash(time.Hour)
		synctest.Wait()
		alerts, _ := w.Alerts(t.Context(), 0, 10)
		killed, _, _ := w.List(t.Context(), store.Filter{Statuses: []string{"KILLED"}}, 0, 10)
		if len(w.ran(of("1-C"))) != 1 || len(alerts) != 1 || alerts[0].Kind != workflow.AlertLockStuck || killed[0].Ended.Sub(killed[0].Started) != 10*time.Minute {
			t.Fatalf("%d ran, with the alerts %v", len(w.ran(of("1-C"))), alerts)
		}
		holder, err := w.engine.ReleaseLock(t.Context(), "db", workflow.Audit{})
		synctest.Wait()
		if _, total, _ := w.List(t.Context(), store.Filter{Statuses: []string{"KILLED"}}, 0, 10); holder != killed[0].ID || err != nil || len(w.ran(of("1-C"))) != 2 || total != 1 {
			t.Errorf("released from %q: %v; %d ran, and %d are counted as killed", holder, err, len(w.ran(of("1-C"))), total)
		}
	})
}
