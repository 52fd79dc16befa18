package yarn

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hadoop/wire"
)

const (
	heartbeatInterval = 3 * time.Second
	// unregisterTimeout is how long Hadoop's own masters wait for a ResourceManager.
	unregisterTimeout = 15 * time.Minute
)

// The values of FinalApplicationStatusProto.
const (
	finalSucceeded = 1
	finalFailed    = 2
	finalKilled    = 3
)

// heartbeat keeps a master registered. The command does not wait for it, so it goes on while the ResourceManager is away.
type heartbeat struct {
	client     *hadoop.Client
	registered bool
	responseID int64
	stop       context.CancelFunc
	stopped    chan struct{}
}

// startHeartbeat calls abandon if the ResourceManager disowns the application.
func startHeartbeat(site *hadoop.Site, abandon func()) (*heartbeat, error) {
	service, err := site.Scheduler()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	h := &heartbeat{client: site.Client(service, ""), stop: stop, stopped: make(chan struct{})}
	interval := min(heartbeatInterval, time.Duration(site.Conf.Int("yarn.am.liveness-monitor.expiry-interval-ms", 600_000))*time.Millisecond/3)
	go func() {
		defer close(h.stopped)
		for {
			err := h.beat(ctx)
			if err != nil && ctx.Err() == nil {
				complain(err)
			}
			if isDisowned(err) {
				abandon()
				return
			}
			if !sleep(ctx, interval) {
				return
			}
		}
	}()
	return h, nil
}

func isDisowned(err error) bool {
	return hadoop.IsException(err, "ApplicationAttemptNotFoundException") || hadoop.IsException(err, "InvalidToken")
}

func (h *heartbeat) beat(ctx context.Context) error {
	if !h.registered {
		return h.register(ctx)
	}
	reply, err := h.client.Call(ctx, "allocate", wire.Message{}.Int(4, h.responseID))
	if h.forgotten(err) {
		return h.register(ctx)
	} else if err != nil {
		return err
	}
	if h.responseID = reply.Int(2); reply.Has(12) { // its key is rolled daily
		h.client.UseToken(hadoop.TokenFrom(reply.Message(12)))
	}
	return nil
}

// forgotten notes that a ResourceManager has taken over, with which we must register anew.
func (h *heartbeat) forgotten(err error) bool {
	h.registered = h.registered && !hadoop.IsException(err, "ApplicationMasterNotRegisteredException")
	return !h.registered
}

func (h *heartbeat) register(ctx context.Context) error {
	_, err := h.client.Call(ctx, "registerApplicationMaster", wire.Message{}.Text(1, os.Getenv("NM_HOST")).Int(2, -1).Text(3, ""))
	if err != nil && !strings.Contains(err.Error(), "already registered") { // by a call whose answer was lost
		return err
	}
	h.registered, h.responseID = true, 0
	return nil
}

// unregister returns once the ResourceManager has stored the application's final status.
func (h *heartbeat) unregister(status int64, diagnostics string) error {
	h.stop()
	<-h.stopped
	ctx, cancel := context.WithTimeout(context.Background(), unregisterTimeout)
	defer cancel()
	return retry(ctx, func(err error) bool { return !isDisowned(err) }, complain, func() error {
		if !h.registered {
			if err := h.register(ctx); err != nil {
				return err
			}
		}
		for {
			reply, err := h.client.Call(ctx, "finishApplicationMaster", wire.Message{}.Text(1, diagnostics).Int(3, status))
			if h.forgotten(err) || err != nil || reply.Bool(1) {
				return err
			}
			sleep(ctx, firstPause)
		}
	})
}
