package model

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/props"
)

// The job properties that say what a run shares with others.
const (
	LockProperty     = "howdah.lock"
	PoolProperty     = "howdah.pool"
	PriorityProperty = "howdah.priority"
	// BackfillProperty is set, to the backfill's number, on the runs of a backfill.
	BackfillProperty = "howdah.backfill"
)

// Lock is a named lock that a run holds from its start to its end.
type Lock struct {
	Name string
	// Wait is how long to wait for it. A negative one is for ever.
	Wait time.Duration
	// MaxHold is how long it may be held. With 0 there is no limit.
	MaxHold time.Duration
	// Path is a folder that exists while the lock is held. One that another program made is cleared once it is MaxAge old, if that is not 0.
	Path   string
	MaxAge time.Duration
}

// ReadLock reads a job's lock, whose name is empty if it has none.
func ReadLock(conf props.Map) (lock Lock, err error) {
	lock = Lock{Name: conf.Get(LockProperty), Wait: -1, Path: conf.Get(LockProperty + ".path")}
	read := func(suffix string, duration *time.Duration) {
		if text := conf.Get(LockProperty + suffix); text != "" && err == nil {
			if *duration, err = ParseDuration(text); err != nil {
				err = fmt.Errorf("%s%s: %w", LockProperty, suffix, err)
			}
		}
	}
	read(".wait", &lock.Wait)
	read(".max-hold", &lock.MaxHold)
	read(".path.max-age", &lock.MaxAge)
	known := []string{"wait", "max-hold", "path", "path.max-age"}
	for name := range conf {
		if part, ours := strings.CutPrefix(name, LockProperty+"."); ours && !slices.Contains(known, part) {
			err = fmt.Errorf("a lock has no setting %q%s", part, diag.DidYouMean(part, slices.Values(known)))
		}
	}
	if lock.Name == "" && lock.Path != "" {
		err = fmt.Errorf("%s.path needs a lock; name one with %[1]s", LockProperty)
	}
	return lock, err
}

// Pool returns the pool in which a step of a job needs a slot, or "".
func Pool(conf props.Map, step string) string {
	return cmp.Or(conf.Get(PoolProperty+"."+step), conf.Get(PoolProperty))
}

// ReadPriority reads a job's priority. The steps of a higher one get slots first.
func ReadPriority(conf props.Map) (int, error) {
	text := conf.Get(PriorityProperty)
	priority, err := strconv.ParseInt(cmp.Or(text, "0"), 10, 16)
	if err != nil {
		return 0, fmt.Errorf("%s is %q, not a whole number from -32768 to 32767", PriorityProperty, text)
	}
	return int(priority), nil
}
