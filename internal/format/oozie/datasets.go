package oozie

import (
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/model"
)

// maxIncludes ends a chain of includes whose names keep growing.
const maxIncludes = 1000

// catalogue is the datasets that a coordinator knows.
type catalogue struct {
	byName map[string]*model.Dataset
	// partial is true if an include could not be read, so that any name may be right.
	partial  bool
	zone     *time.Location
	include  Include
	included map[string]bool
}

func (f *filler) datasets(node *xmltree.Node, zone *time.Location, include Include) *catalogue {
	c := &catalogue{byName: map[string]*model.Dataset{}, zone: zone, include: include, included: map[string]bool{}}
	f.includeAll(c, node)
	// The coordinator's own take the place of included ones, and as in Oozie a later one that of an earlier.
	for _, source := range children(node, "dataset") {
		c.byName[attr(source, "name")] = f.dataset(source, zone)
	}
	return c
}

func (f *filler) includeAll(c *catalogue, node *xmltree.Node) {
	for _, source := range children(node, "include") {
		if f.conf == nil {
			f.incomplete, c.partial = true, true
			continue
		}
		root := f.readInclude(c, source)
		for _, dataset := range children(root, "dataset") {
			name := attr(dataset, "name")
			if c.byName[name] != nil {
				f.problems.Errorf(dataset.Pos, CodeBadValue, "the dataset %q is in the included files twice; keep one of the two", name)
			}
			c.byName[name] = f.dataset(dataset, c.zone)
		}
		f.includeAll(c, root)
	}
}

// readInclude returns nil for a file that has been read already, or cannot be.
func (f *filler) readInclude(c *catalogue, source *xmltree.Node) *xmltree.Node {
	location, ok := fill(f, ofText(source), nonEmpty)
	if !ok || c.included[location] {
		c.partial = c.partial || !ok
		return nil
	}
	c.included[location] = true
	data, err := c.include(location)
	if len(c.included) > maxIncludes {
		err = errors.New("there are more included files than the limit of 1000")
	}
	var root *xmltree.Node
	var problems diag.List
	if err != nil {
		problems.Errorf(source.Pos, "E1001", "the included %s cannot be read: %v", location, err)
	} else if root, problems = xmltree.Parse(location, data); problems == nil {
		// Oozie does not look at the root's name.
		g := grammar{rules: map[string]*rule{}}
		root.Name, root.Attrs = "datasets", nil
		g.check("", root)
		problems = g.problems
	}
	if f.problems = append(f.problems, problems...); problems != nil {
		c.partial = true
		return nil
	}
	return root
}

func (f *filler) dataset(source *xmltree.Node, zone *time.Location) *model.Dataset {
	d := &model.Dataset{Name: attr(source, "name"), Zone: fillOr(f, ofAttr(source, "timezone"), zone, calendar.Zone), DoneFlag: "_SUCCESS"}
	frequency, _ := fill(f, ofAttr(source, "frequency"), f.frequency)
	if first, _ := fill(f, ofAttr(source, "initial-instance"), calendar.Parse); d.Zone != nil {
		d.Series = calendar.NewSeries(first.In(d.Zone), frequency)
	}
	if flag := source.Child("done-flag"); flag != nil {
		d.DoneFlag = fillOr(f, ofText(flag), "", nonEmpty)
	}
	uri, _ := f.marked(ofText(source.Child("uri-template")))
	d.URI = el.Parse(uri)
	return d
}

func (f *filler) events(s *model.Schedule, root *xmltree.Node, c *catalogue) {
	read := func(sources []*xmltree.Node) (events []*model.DataEvent) {
		taken := map[string]bool{}
		for _, source := range sources {
			event := f.event(source, c)
			if taken[event.Name] {
				f.problems.Errorf(source.Pos, CodeBadValue, "there are two <%s> named %q; rename one", source.Name, event.Name)
			}
			taken[event.Name], events = true, append(events, event)
		}
		return events
	}
	inputs := root.Child("input-events")
	s.Inputs, s.Outputs = read(children(inputs, "data-in")), read(children(root.Child("output-events"), "data-out"))
	if inputs.Child("and") != nil || inputs.Child("or") != nil {
		f.problems.Warnf(inputs.Pos, "W0008", "<and> and <or> do nothing in <input-events>; move them to <input-logic>")
	}
}

func (f *filler) event(source *xmltree.Node, c *catalogue) *model.DataEvent {
	event := &model.DataEvent{Name: attr(source, "name"), Pos: source.Pos, NoCleanup: fillOr(f, ofAttr(source, "nocleanup"), false, truth)}
	if name, ok := fill(f, ofAttr(source, "dataset"), nonEmpty); ok {
		if event.Dataset = c.byName[name]; event.Dataset == nil && !c.partial {
			f.problems.Errorf(source.Pos, CodeBadValue, "%s: there is no <dataset> named %q%s", describe(source), name, diag.DidYouMean(name, maps.Keys(c.byName)))
		}
	}
	instances, first, last := children(source, "instance"), source.Child("start-instance"), source.Child("end-instance")
	if event.Range = first != nil; (first == nil) != (last == nil) || event.Range == (len(instances) > 0) {
		f.problems.Errorf(source.Pos, CodeSchema, "%s takes either <instance>s, or a <start-instance> and an <end-instance>", describe(source))
		return event
	}
	if event.Range {
		instances = []*xmltree.Node{first, last}
	}
	for _, instance := range instances {
		if written := text(instance); written == "" || strings.Contains(strings.Join(strings.Fields(written), ""), "},$") {
			f.problems.Errorf(instance.Pos, "E1021", "<%s> holds exactly one instance, such as ${coord:current(0)}", instance.Name)
		}
		event.Instances = append(event.Instances, el.Parse(text(instance)))
	}
	return event
}

// logic reads <input-logic>. Without one, every input is needed.
func (f *filler) logic(s *model.Schedule, source *xmltree.Node) *model.Logic {
	inputs := map[string]*model.DataEvent{}
	everything := &model.Logic{}
	for _, input := range s.Inputs {
		inputs[input.Name] = input
		everything.All = append(everything.All, &model.Logic{Inputs: []*model.DataEvent{input}, Min: -1})
	}
	switch {
	case source != nil && len(source.Children) > 0:
		return f.condition(source, inputs, &model.Logic{Min: -1})
	case len(inputs) > 0:
		return everything
	}
	return nil
}

func (f *filler) condition(source *xmltree.Node, inputs map[string]*model.DataEvent, outer *model.Logic) *model.Logic {
	l := &model.Logic{
		Name: fillOr(f, ofAttr(source, "name"), "", nonEmpty),
		Min:  fillOr(f, ofAttr(source, "min"), outer.Min, wholeNumber),
		Wait: fillOr(f, ofAttr(source, "wait"), outer.Wait, f.duration),
	}
	parts := source.Children
	if source.Name == "data-in" {
		parts = []*xmltree.Node{source}
	} else if len(parts) == 0 {
		f.problems.Errorf(source.Pos, CodeSchema, "%s is empty; give it a <data-in>", describe(source))
	}
	for _, part := range parts {
		switch source.Name {
		case "or":
			l.Any = append(l.Any, f.condition(part, inputs, l))
		case "and", "input-logic":
			l.All = append(l.All, f.condition(part, inputs, l))
		default:
			name, ok := fill(f, ofAttr(part, "dataset"), nonEmpty)
			if l.Inputs = append(l.Inputs, inputs[name]); ok && inputs[name] == nil {
				f.problems.Errorf(part.Pos, "E1028", "<input-events> has no <data-in> named %q%s", name, diag.DidYouMean(name, maps.Keys(inputs)))
			}
		}
	}
	return l
}
