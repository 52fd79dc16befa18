package yarn

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
)

// Check tries, once each, what running a command as user needs, short of submitting one. It returns the first fault.
func (e *Executor) Check(ctx context.Context, user string) error {
	account, err := e.account(user)
	if err != nil {
		return err
	}
	reply, err := account.manager.Call(ctx, "getClusterMetrics", nil)
	if err != nil {
		return err
	}
	if reply.Message(1).Int(1) == 0 {
		return errors.New("the ResourceManager has no NodeManagers")
	}
	if _, err := e.uploads.programDigest(); err != nil {
		return err
	}
	folder := account.staging("check-" + rand.Text())
	if err = folder.create(ctx); err == nil {
		err = errors.Join(put(ctx, folder.Join(reasonFile), writing([]byte("a check"))), folder.FS.RemoveAll(ctx, folder.Name))
	}
	if err != nil {
		return fmt.Errorf("%s needs a home in HDFS to write to, %s: %w", user, account.home.Dir(), err)
	}
	tokens, err := e.site.Tokens(ctx, user, "")
	return errors.Join(err, e.site.CancelTokens(ctx, user, tokens))
}
