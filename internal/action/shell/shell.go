// Package shell is the shell action. Despite the name no shell is involved: each <argument> is one argument.
package shell

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/action/sharelib"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Type is the shell action. In Oozie every failure of a script has the code 1, and workflows test for it.
func Type(shared sharelib.Location) action.Type {
	return action.Type{
		Plan:      func(ctx context.Context, call *action.Call) (*action.Plan, error) { return plan(ctx, call, shared) },
		ErrorCode: process.ErrorCodes(func(int, string) string { return "1" }), Step: process.Exec[process.Command],
	}
}

func plan(ctx context.Context, call *action.Call, shared sharelib.Location) (*action.Plan, error) {
	launch, err := process.NewLaunch(ctx, call, sharelib.Use{Location: shared})
	if err != nil {
		return nil, err
	}
	p := launch.Process
	for _, variable := range process.Texts(call, "env-var") {
		if name, _, assigns := strings.Cut(variable, "="); !assigns || name == "" {
			return nil, model.Faultf(model.SeverityFailed, action.CodeBadSetting, "<env-var> %q is not of the form NAME=value", variable)
		}
		p.Env = append(p.Env, variable)
	}
	program := strings.TrimPrefix(call.Paths.Rewrite(call.Body.Child("exec").Text()), "file://")
	if p.Path, err = locate(ctx, call, launch.Plan, program); err != nil {
		return nil, err
	}
	p.Args = append([]string{program}, process.Texts(call, "argument")...)
	p.CaptureStdout = call.Body.Child("capture-output") != nil
	p.Env = append(p.Env, "OOZIE_ACTION_CONF_XML="+filepath.Join(call.Dir, action.ConfFile), "PATH=.:"+process.SearchPath(call, p))
	return launch.Finish()
}

// locate finds the program. Oozie goes by its last part alone, first among the shipped files and then on the PATH.
func locate(ctx context.Context, call *action.Call, plan *action.Plan, program string) (string, error) {
	for _, name := range []string{path.Clean(program), path.Base(program)} {
		if slices.ContainsFunc(plan.Files, func(file action.File) bool { return name == file.Name || strings.HasPrefix(name, file.Name+"/") }) {
			return filepath.Join(call.Dir, name), nil
		}
	}
	if call.Remote {
		plan.Process.Missing = "ship it with <file>, or install it on the cluster's nodes"
		if path.IsAbs(program) {
			return program, nil
		}
		return path.Base(program), nil
	}
	if info, err := os.Stat(program); path.IsAbs(program) && err == nil && info.Mode().IsRegular() {
		if info.Mode()&0o111 != 0 {
			return program, nil
		}
		plan.Files = append(plan.Files, action.File{Source: storage.LocalPath(program), Name: path.Base(program)})
		return filepath.Join(call.Dir, path.Base(program)), nil
	}
	found, err := process.LookPath(path.Base(program), process.SearchPath(call, plan.Process))
	if err == nil {
		return found, nil
	}
	if call.Preview && (path.IsAbs(program) || strings.Contains(program, "${")) {
		return program, nil // an earlier step may make it
	}
	mend := ""
	if _, statErr := call.Paths.App.Join(program).Stat(ctx); statErr == nil && program != "" {
		mend = "; ship the application's own with <file>" + program + "</file>"
	} else if strings.Contains(program, " ") {
		mend = "; give each argument an <argument> of its own"
	}
	return "", model.Faultf(model.SeverityError, action.CodeLaunch, "cannot run %q: it is neither a <file> of the action nor on the PATH%s", program, mend)
}
