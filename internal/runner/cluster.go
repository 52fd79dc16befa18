package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/model"
)

// This file gives a process on this machine what a container has, and ends what it leaves on the cluster.

const (
	// refreshTokens is well within the day that a token lasts.
	refreshTokens = 6 * time.Hour
	// sweepPatience is how long the end of a step waits for a ResourceManager that is down.
	sweepPatience = 2 * time.Minute
	briefly       = 5 * time.Second
)

// executeBesideCluster is Execute for a process on this machine that may use the cluster.
func (r *Runner) executeBesideCluster(ctx context.Context, attempt *workflow.Attempt, progress engine.Progress) (outcome workflow.Outcome) {
	if r.site.Hadoop.Secure() {
		stop := r.keepTokens(attempt)
		defer func() { stop(!mayBeAlive(outcome)) }() // it is, when the server stops
	}
	outcome = r.executeProcess(ctx, attempt, progress)
	if r.site.YARN != nil && outcome.ExternalID != "" {
		progress.Away()
		r.sweep(attempt, &outcome)
	}
	return outcome
}

// joinCluster is what must be done on the cluster before a local process starts.
func (r *Runner) joinCluster(ctx context.Context, attempt *workflow.Attempt) error {
	if err := r.clearEarlier(ctx, attempt); err != nil || !r.site.Hadoop.Secure() {
		return err
	}
	tokens, err := r.site.Hive.Tokens(ctx, attempt.Inputs.User(), attempt.Task.Credentials)
	if err != nil {
		return err
	}
	return r.issueTokens(ctx, attempt, tokens)
}

// clearEarlier ends the applications that a step's earlier tries have left, which could write over this one's work.
func (r *Runner) clearEarlier(ctx context.Context, attempt *workflow.Attempt) error {
	if !attempt.Again || r.site.YARN == nil {
		return nil
	}
	return r.killTagged(ctx, attempt)
}

func (r *Runner) killTagged(ctx context.Context, attempt *workflow.Attempt) error {
	slow := time.AfterFunc(briefly, func() {
		r.obstruct(attempt, "the ResourceManager has yet to say that its earlier applications have ended")
	})
	defer r.obstruct(attempt, "")
	defer slow.Stop()
	return r.site.YARN.KillTagged(ctx, attempt.Inputs.User(), r.tagOf(attempt))
}

// nameNodesOf returns the authority of an attempt's <name-node>, for which it needs a token, if that is one we may contact.
func (r *Runner) nameNodesOf(attempt *workflow.Attempt) []string {
	if attempt.Task == nil {
		return nil
	}
	root, err := r.resolver(attempt.Inputs).Resolve(cmp.Or(attempt.Task.NameNode, attempt.Task.Global.NameNode) + "/")
	if authority, isHDFS := strings.CutPrefix(strings.TrimSuffix(root.OnDisk(), "/"), "hdfs://"); isHDFS && err == nil {
		return []string{authority}
	}
	return nil
}

// clusterEnvironment returns what a local process needs to use the cluster as the job's user.
func (r *Runner) clusterEnvironment(attempt *workflow.Attempt) []string {
	variables := []string{"HADOOP_CONF_DIR=" + r.site.Hadoop.ConfDir}
	if r.site.Hadoop.Secure() {
		// The server's own tickets must not stand in for the user's tokens.
		variables = append(variables, "HADOOP_TOKEN_FILE_LOCATION="+r.files(attempt).Tokens(), "KRB5CCNAME=FILE:"+os.DevNull)
		// Or Java would take this account's name for the user's, and look in the wrong home.
		if account, err := user.Current(); err != nil || account.Username != attempt.Inputs.User() {
			variables = append(variables, process.ProxyUser+"="+attempt.Inputs.User())
		}
	} else {
		variables = append(variables, "HADOOP_USER_NAME="+attempt.Inputs.User())
	}
	if classPath := r.classPath(); classPath != "" {
		variables = append(variables, "CLASSPATH="+classPath)
	}
	return variables
}

// askClassPath returns what `hadoop classpath` prints, or "" where there is no such program.
func (r *Runner) askClassPath() string {
	call := &action.Call{Environment: r.environment, Programs: r.site.Settings.Programs}
	var program action.Process
	if process.Program(call, &program, "hadoop") != nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, program.Path, "classpath")
	command.Env = append(slices.Clone(r.environment), "HADOOP_CONF_DIR="+r.site.Hadoop.ConfDir)
	output, err := command.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(output))
}

// issueTokens writes the token file of a local attempt.
func (r *Runner) issueTokens(ctx context.Context, attempt *workflow.Attempt, extra []hadoop.Token) error {
	tokens, err := r.site.Hadoop.Tokens(ctx, attempt.Inputs.User(), "", r.nameNodesOf(attempt)...)
	if err != nil {
		return err
	}
	return hadoop.WriteTokenFile(r.files(attempt).Tokens(), append(tokens, extra...))
}

// keepTokens keeps an attempt's token file good for the programs that it starts later.
func (r *Runner) keepTokens(attempt *workflow.Attempt) (stop func(revoke bool)) {
	ctx, cancel := context.WithCancel(context.Background())
	file := r.files(attempt).Tokens()
	var keeping sync.WaitGroup
	keeping.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Minute):
			}
			if info, err := os.Stat(file); err == nil && time.Since(info.ModTime()) > refreshTokens {
				held, _ := hadoop.ReadTokenFile(file)
				_ = r.issueTokens(ctx, attempt, otherKinds(held)) // the next turn tries again
			}
		}
	})
	return func(revoke bool) {
		cancel()
		if keeping.Wait(); !revoke {
			return
		}
		tokens, _ := hadoop.ReadTokenFile(file)
		_ = os.Remove(file)
		r.folders.removing.Go(func() {
			ctx, cancel := context.WithTimeout(context.Background(), briefly)
			defer cancel()
			_ = r.site.Hadoop.CancelTokens(ctx, attempt.Inputs.User(), tokens) // or they expire in a day
		})
	}
}

// otherKinds returns the tokens that did not come from Hadoop itself.
func otherKinds(tokens []hadoop.Token) (others []hadoop.Token) {
	for _, token := range tokens {
		if token.Kind != hadoop.KindHDFS && token.Kind != hadoop.KindResourceManager && token.Kind != hadoop.KindJobHistory {
			others = append(others, token)
		}
	}
	return others
}

// sweep lists the applications that a local attempt started and, unless it succeeded, ends them.
func (r *Runner) sweep(attempt *workflow.Attempt, outcome *workflow.Outcome) {
	if outcome.Stopped || outcome.Fault != nil {
		ctx, cancel := context.WithTimeout(context.Background(), sweepPatience)
		defer cancel()
		if err := r.killTagged(ctx, attempt); err != nil && outcome.Stopped {
			outcome.Stopped, outcome.Fault = false, &model.Fault{
				Severity: model.SeveritySuspend, Code: workflow.CodeUnknown,
				Message: fmt.Sprintf("its YARN applications, with the tag %s, may still be running: %v", r.tagOf(attempt), err),
			}
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), briefly)
	defer cancel()
	children, _ := r.site.YARN.Tagged(ctx, attempt.Inputs.User(), r.tagOf(attempt), attempt.Started) // they are only for show
	outcome.ChildIDs = strings.Join(children, ",")
}
