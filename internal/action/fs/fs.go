// Package fs is the fs action, and the <prepare> section of the others.
package fs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Type is the fs action.
func Type() action.Type { return action.Type{Plan: plan} }

func plan(_ context.Context, call *action.Call) (*action.Plan, error) {
	operations, err := reader{call: call}.readAll(call.Body)
	return &action.Plan{Operations: operations, Check: func(ctx context.Context) error { return checkSources(ctx, operations) }}, err
}

// Prepare returns the operations of an action's <prepare> section.
func Prepare(call *action.Call) ([]action.Operation, error) {
	return reader{call: call, preparing: true}.readAll(call.Body.Child("prepare"))
}

// reader checks every operation before any is done, so that a refusal changes nothing.
type reader struct {
	call      *action.Call
	preparing bool
}

func (r reader) readAll(section *model.Field) ([]action.Operation, error) {
	if section == nil {
		return nil, nil
	}
	var operations []action.Operation
	for _, field := range section.Children {
		if len(field.Attrs) == 0 {
			continue // name-node, job-xml or configuration
		}
		if written := asWritten(field); r.call.Preview && strings.Contains(string(written), "${") {
			operations = append(operations, written)
			continue
		}
		operation, err := r.read(field)
		if err != nil {
			return nil, err
		}
		operations = append(operations, operation)
	}
	return operations, nil
}

func (r reader) read(field *model.Field) (action.Operation, error) {
	if field.Name == "move" {
		return r.readMove(field)
	}
	if field.Name == "delete" {
		target, err := r.removable(field.Attr("path"), "delete", "FS005")
		return remove{
			path: target, guard: r.call.Paths.Resolver, code: r.code("FS005"), trashInterval: r.call.Conf.Get(storage.TrashInterval),
			preparing: r.preparing, trash: strings.EqualFold(field.Attr("skip-trash").Text(), "false"),
		}, err
	}
	target, err := r.path(field.Attr("path"))
	switch {
	case err != nil:
		return nil, err
	case storage.CheckInMount(target.Fixed()) != nil:
		return nil, faultf(r.code("FS001"), "refusing to %s %s: %v", field.Name, target, storage.CheckInMount(target.Fixed()))
	case field.Name == "mkdir":
		return mkdir{path: target, code: r.code("FS004")}, nil
	case field.Name == "touchz":
		return touchz{target}, nil
	}
	return readAttributeChange(field, target)
}

// code gives all failures of <prepare> the code of a failed launch, as Oozie does.
func (r reader) code(own string) string {
	if r.preparing {
		return action.CodeLaunch
	}
	return own
}

func (r reader) path(field *model.Field) (storage.Path, error) {
	if text := field.Text(); text == "" || storage.IsRelative(text) && !r.preparing {
		return storage.Path{}, faultf(r.code("FS011"), "the path %q is not absolute", text)
	}
	found, err := r.call.Paths.Data(field.Text())
	if err != nil && action.Classify(err).Code == action.CodeLaunch {
		err = faultf(r.code("FS001"), "%v", err)
	}
	return found, err
}

func (r reader) removable(field *model.Field, verb, code string) (storage.Path, error) {
	if strings.Contains(field.Marked, el.Gap) {
		return storage.Path{}, faultf(r.code(code), "refusing to %s %s: an expression in it came out empty, so a part of the path is missing",
			verb, strings.ReplaceAll(field.Marked, el.Gap, "<empty>"))
	}
	found, err := r.path(field)
	if err != nil {
		return found, err
	}
	return found, guard(r.call.Paths.Resolver, found, verb, r.code(code))
}

func guard(resolver storage.Resolver, path storage.Path, verb, code string) error {
	if err := resolver.CheckRemovable(path); err != nil {
		return faultf(code, "refusing to %s %s: %v", verb, path, err)
	}
	return nil
}

func faultf(code, format string, args ...any) error {
	return model.Faultf(model.SeverityError, code, format, args...)
}

// failed gives an error the operation's own code, unless Oozie has a code for its cause.
func failed(code string, err error) error {
	if err == nil {
		return nil
	}
	switch fault := action.Classify(err); fault.Code {
	case "JA002":
		return faultf("FS014", "%v", err)
	case action.CodeLaunch, "JA008":
		return model.AsFault(err, model.SeverityError, code)
	default:
		return fault
	}
}

func glob(ctx context.Context, pattern storage.Path, code string) ([]storage.Path, error) {
	matches, err := pattern.Glob(ctx)
	if errors.Is(err, storage.ErrTooManyMatches) {
		code = "FS013"
	}
	return matches, failed(code, err)
}

// unresolved is an operation in a dry run whose paths are known only once the job runs.
type unresolved string

func asWritten(field *model.Field) unresolved {
	text := field.Name
	for _, attr := range field.Attrs {
		text += " " + attr.Text()
	}
	return unresolved(text)
}

func (u unresolved) String() string { return string(u) }
func (unresolved) Repeatable() bool { return true }

func (u unresolved) Do(context.Context, bool) error {
	return fmt.Errorf("%s belongs to a dry run", string(u))
}
