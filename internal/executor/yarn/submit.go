package yarn

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hadoop/wire"
)

// defaultMemoryMB is that of Oozie's launcher, which unchanged applications count on.
const defaultMemoryMB = 2048

// submit claims the key for a new application, and submits that. It returns an error only if the command cannot start.
func (f *follower) submit(ctx context.Context) error {
	var shipped *shipment
	err := f.persist(ctx, isPassing, func() (err error) {
		if err = f.folder.create(ctx); err != nil {
			return fmt.Errorf("make a staging folder in %s: %w", f.home.Dir(), err)
		}
		shipped, err = f.ship(ctx)
		return err
	})
	if err != nil {
		return err
	}
	var id applicationID
	if err := f.persist(ctx, isPassing, func() (err error) {
		id, err = f.manager.newApplication(ctx)
		return err
	}); err != nil {
		return err
	}
	var tokens []hadoop.Token
	if err := f.persist(ctx, isPassing, func() (err error) {
		if err = f.writeRequest(ctx, id, shipped.links); err == nil {
			tokens, err = f.site.Tokens(ctx, f.user, "", slices.Concat(shipped.nameNodes, f.command.NameNodes)...)
		}
		return err
	}); err != nil {
		return err
	}
	f.submissions++
	submitted, err := f.claimAndSubmit(ctx, id, f.submission(id, shipped, slices.Concat(tokens, f.command.Tokens)))
	if !submitted && ctx.Err() == nil {
		_ = f.site.CancelTokens(ctx, f.user, tokens) // or they expire in a day
	}
	return err
}

func (f *follower) claimAndSubmit(ctx context.Context, id applicationID, submission wire.Message) (submitted bool, err error) {
	claim, won := baton{phase: claimed, application: id}, false
	if err := f.persist(ctx, isPassing, func() (err error) {
		won, err = f.folder.pass(ctx, baton{phase: free}, claim)
		return err
	}); !won {
		f.failure = "another server holds its key"
		return false, err
	}
	f.state.baton = claim
	refusal := f.persist(ctx, isPassing, func() error { return f.manager.submit(ctx, submission) })
	if refusal == nil {
		f.announce(id)
		return true, nil
	}
	// An earlier try, whose answer was lost, may have got through.
	if withdrawn, err := f.withdraw(ctx, id); !withdrawn {
		return true, err
	}
	return false, fmt.Errorf("YARN refused the application: %w", refusal)
}

func (f *follower) writeRequest(ctx context.Context, id applicationID, links map[string]string) error {
	c := f.command
	return put(ctx, f.folder.Join(requestPrefix+string(id)), func(w io.Writer) error {
		return gob.NewEncoder(w).Encode(request{
			Path: c.Path, Missing: c.Missing, Args: c.Args, Env: c.Env, Links: links, Written: c.Written,
			CaptureStdout: c.CaptureStdout, CaptureFile: c.CaptureFile, CaptureLimit: c.CaptureLimit,
		})
	})
}

// submission returns an ApplicationSubmissionContextProto.
func (f *follower) submission(id applicationID, shipped *shipment, tokens []hadoop.Token) wire.Message {
	const viewAccess, modifyAccess = 1, 2
	c := f.command
	// YARN runs this through a shell, so it holds no text of the user's. A failed container's stderr shows in its diagnostics.
	where, _ := json.Marshal(address{Root: f.root, Folder: f.folder.Name, User: f.user, Application: string(id)}) // strings always encode
	launch := fmt.Sprintf("exec ./%s %s %s 2><LOG_DIR>/stderr", binaryLink, MasterCommand, base64.RawURLEncoding.EncodeToString(where))

	var container wire.Message
	for _, resource := range shipped.resources {
		container = container.Bytes(1, resource.message())
	}
	container = container.Bytes(2, hadoop.EncodeTokens(tokens)).Text(5, launch).
		Bytes(6, wire.Message{}.Int(1, viewAccess).Text(2, cmp.Or(c.ViewACL, " "))).
		Bytes(6, wire.Message{}.Int(1, modifyAccess).Text(2, cmp.Or(c.ModifyACL, " ")))
	size := wire.Message{}.Int(1, int64(cmp.Or(c.MemoryMB, defaultMemoryMB))).Int(2, int64(cmp.Or(c.Cores, 1)))
	submission := wire.Message{}.Bytes(1, id.message()).Text(2, cmp.Or(c.Name, f.attempt.Key)).Text(3, cmp.Or(c.Queue, "default")).
		Bytes(5, container).Int(8, 1).Bytes(9, size).Text(10, applicationType).Text(12, strings.ToLower(f.attempt.Tag))
	if c.Priority != 0 { // else the queue's default holds
		submission = submission.Bytes(4, wire.Message{}.Int(1, int64(c.Priority)))
	}
	if c.NodeLabel != "" {
		submission = submission.Text(16, c.NodeLabel)
	}
	return submission
}
