// Package subworkflow works out what a sub-workflow action hands to its child. The engine runs the child.
package subworkflow

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// MaxDepth is how deep sub-workflows may nest, as in Oozie.
const MaxDepth = 50

const (
	depthProperty       = "oozie.action.subworkflow.depth"
	superParentProperty = "oozie.wf.superparent.id"
)

// Child is the job that a sub-workflow action starts.
type Child struct {
	App        storage.Path
	Properties props.Map
	Inherited  model.Global
}

// Plan returns the child of a call.
func Plan(ctx context.Context, call *action.Call) (*Child, error) {
	depth, _ := strconv.Atoi(call.Job.Get(depthProperty))
	if depth = max(depth, 0); depth >= MaxDepth {
		return nil, model.Faultf(model.SeverityError, "SUBWF001", "sub-workflows nest deeper than the limit of %d", MaxDepth)
	}
	location := call.Body.Child("app-path").Text()
	if location == "" {
		return nil, model.Faultf(model.SeverityError, "E0405", "<app-path> is empty")
	}
	app, err := call.Paths.Resource(ctx, location)
	if err != nil {
		return nil, err
	}
	child := &Child{App: app, Properties: props.Map{}}
	propagate := call.Body.Child("propagate-configuration") != nil
	if propagate {
		child.Inherited = call.Global
	}
	ownLock := call.Conf.Get(model.LockProperty) != "" && call.Conf.Get(model.LockProperty) != call.Job.Get(model.LockProperty)
	for name, value := range call.Job {
		if ownLock && strings.HasPrefix(name, model.LockProperty+".") {
			continue // it would wait for its parent's control folder
		}
		if propagate || strings.HasPrefix(name, "oozie.") || name == "group.name" {
			child.Properties[name] = value
		}
	}
	child.Properties.Overlay(call.Conf)
	child.Properties = props.Merge(child.Properties, props.Map{
		"user.name":                 call.Job.Get("user.name"),
		"oozie.wf.application.path": app.String(),
		"oozie.wf.parent.id":        call.RunID,
		superParentProperty:         cmp.Or(call.Job.Get(superParentProperty), call.RunID),
		depthProperty:               strconv.Itoa(depth + 1),
	})
	if strings.EqualFold(child.Properties.Get("oozie.wf.subworkflow.classpath.inheritance"), "true") {
		child.Properties["oozie.libpath"] = strings.TrimPrefix(child.Properties["oozie.libpath"]+","+call.Paths.App.Join("lib").String(), ",")
	}
	return child, nil
}
