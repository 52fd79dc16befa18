package yarn

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second
)

func isPassing(err error) bool { return errors.Is(err, storage.ErrUnavailable) }

// always is for a command that may be running, about which no error lets us conclude anything.
func always(error) bool { return true }

// retry calls do, with growing pauses, for as long as ctx lasts and its error is worth it. failed may be nil.
func retry(ctx context.Context, worth func(error) bool, failed func(error), do func() error) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := do()
		if err == nil || !worth(err) || ctx.Err() != nil {
			return err
		}
		if failed != nil {
			failed(err)
		}
		if !sleep(ctx, pause/2+rand.N(pause/2)) {
			return err
		}
	}
}

// sleep returns false if ctx ended first.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
