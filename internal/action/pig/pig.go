// Package pig is the pig action.
package pig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/action/sharelib"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage/script"
)

const (
	propertyFile = "howdah-pig.properties"
	// proxyScript names the script of a job that was submitted as a script's text.
	proxyScript = "dummy.pig"
)

// Type is the pig action. Its error code is Pig's return code.
func Type(shared sharelib.Location) action.Type {
	return action.Type{
		Plan:      func(ctx context.Context, call *action.Call) (*action.Plan, error) { return plan(ctx, call, shared) },
		ErrorCode: process.ErrorCodes(func(status int, _ string) string { return strconv.Itoa(status) }), Step: process.Exec[request],
	}
}

type request struct {
	process.Command
	Script string
	Files  []process.Cached
}

func plan(ctx context.Context, call *action.Call, shared sharelib.Location) (*action.Plan, error) {
	launch, err := process.NewLaunch(ctx, call, sharelib.Use{Location: shared, Default: "pig", Engine: []string{"pig-0", "pig.jar"}})
	if err != nil {
		return nil, err
	}
	name := call.Body.Child("script").Text()
	if text := call.Job.Get("oozie.pig.script"); text != "" && name == proxyScript {
		launch.Process.Written[name] = []byte(text)
	} else {
		file, err := launch.Ship(ctx, name)
		if err != nil {
			return nil, err
		}
		name = file.Name
	}
	// Pig would keep the details of an error in a file of its own.
	args := []string{"-propertyFile", propertyFile, "-logfile", "/dev/stderr", "-file", name}
	for _, param := range process.Texts(call, "param") {
		args = append(args, "-param", param)
	}
	for _, argument := range process.Texts(call, "argument") {
		if slices.Contains(strings.Fields("-4 -log4jconf -e -execute -f -file -l -logfile -r -dryrun -P -propertyFile"), argument) {
			return nil, model.Faultf(model.SeverityError, action.CodeLaunch, "a pig action may not have the argument %s", argument)
		}
		args = append(args, argument)
	}
	if err := launch.JavaClient("PIG_CLASSPATH", "PIG_OPTS", "pig", args...); err != nil {
		return nil, err
	}
	launch.Process.Conf["pig.log.trace.id"] = "oozie:" + call.RunID
	// Pig ships jars itself, to Tez too.
	const jars = "pig.additional.jars"
	if names := process.Jars(launch.Files); len(names) > 0 {
		launch.Process.Conf[jars] = strings.TrimSuffix(strings.Join(names, ":")+":"+launch.Process.Conf[jars], ":")
	}
	others := slices.DeleteFunc(slices.Clone(launch.Files), func(file action.File) bool { return process.IsJar(file) || file.Name == name })
	return launch.Through(request{launch.Command(), name, launch.Cache(others)})
}

// Complete writes the configuration as Pig reads it.
func (r *request) Complete(args []string) ([]string, error) {
	process.Distribute(r.Conf, r.Files)
	return args, errors.Join(script.Mend(r.Script, true), os.WriteFile(propertyFile, escapeWide(props.Format(r.Conf)), 0o600))
}

// escapeWide spells out all but ASCII, since Pig reads the file as Latin-1.
func escapeWide(text string) (out []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < 0x80 {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}
