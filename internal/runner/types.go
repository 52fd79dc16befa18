package runner

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/distcp"
	"github.com/howdah-dev/howdah/internal/action/email"
	"github.com/howdah-dev/howdah/internal/action/fs"
	"github.com/howdah-dev/howdah/internal/action/git"
	"github.com/howdah-dev/howdah/internal/action/hive"
	"github.com/howdah-dev/howdah/internal/action/java"
	"github.com/howdah-dev/howdah/internal/action/mapreduce"
	"github.com/howdah-dev/howdah/internal/action/pig"
	"github.com/howdah-dev/howdah/internal/action/sharelib"
	"github.com/howdah-dev/howdah/internal/action/shell"
	"github.com/howdah-dev/howdah/internal/action/spark"
	"github.com/howdah-dev/howdah/internal/action/ssh"
)

func actionTypes(site Site) map[string]action.Type {
	shared := sharelib.Location(site.Settings.ShareLib)
	return map[string]action.Type{
		"distcp":     distcp.Type(shared),
		"email":      email.Type(site.Settings.Mail),
		"fs":         fs.Type(),
		"git":        git.Type(site.Settings.SSH),
		"hive":       hive.Hive(site.Settings.Hive),
		"hive2":      hive.Hive2(site.Settings.Hive),
		"java":       java.Type(shared),
		"map-reduce": mapreduce.Type(shared),
		"pig":        pig.Type(shared),
		"shell":      shell.Type(shared),
		"spark":      spark.Type(shared),
		"ssh":        ssh.Type(site.Settings.SSH),
	}
}

// Step does the work of an action whose process is this binary.
func Step(ctx context.Context, actionType string) error {
	step := actionTypes(Site{})[actionType].Step
	if step == nil {
		return fmt.Errorf("%q is no action that runs in this program", actionType)
	}
	request, err := os.ReadFile(action.StepFile)
	// It may hold a password, and the folder of a step that fails is kept.
	if err = errors.Join(err, os.Remove(action.StepFile)); err != nil {
		return err
	}
	return step(ctx, request)
}
