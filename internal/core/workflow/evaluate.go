package workflow

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// evaluator evaluates a step's expressions with the answers that the step has had.
type evaluator struct {
	run     *Run
	answers map[Question]Answer
	env     el.Env
	// findingNameNode stops a global name-node that calls an fs: function from needing itself.
	findingNameNode bool
	// hasNameNode is true for an action that names one.
	hasNameNode bool
}

// openQuestion interrupts an evaluation, which starts again once there is an answer.
type openQuestion struct{ Question }

func (q *openQuestion) Error() string { return q.Kind + "() cannot be used here" }

func (r *Run) newEvaluator(answers map[Question]Answer) *evaluator {
	e := &evaluator{run: r, answers: answers}
	e.env = el.Env{Variable: r.property, Function: e.function}
	return e
}

// property returns a job property. Oozie pastes these into XML, so people write & as &amp; in them.
func (r *Run) property(name string) (string, bool) {
	value, ok := r.Inputs.Conf[name]
	if strings.Contains(value, "&") && !strings.Contains(value, "<") {
		var decoded string
		if xml.Unmarshal([]byte("<v>"+value+"</v>"), &decoded) == nil {
			return decoded, true
		}
	}
	return value, ok
}

func (e *evaluator) ask(question Question) (Answer, error) {
	answer, ok := e.answers[question]
	switch {
	case !ok:
		return answer, &openQuestion{question}
	case answer.Fault != nil:
		return answer, answer.Fault
	}
	return answer, nil
}

// decide goes on from the edge at next, which it moves past each case that is false.
func (e *evaluator) decide(node *model.Node, next *int) (string, error) {
	for ; *next < len(node.Edges); *next++ {
		edge := node.Edges[*next]
		if edge.On != model.OnCase {
			continue
		}
		text, err := edge.When.Eval(e.env)
		if err != nil {
			return "", e.place(edge.Pos, err)
		}
		if el.Trim(text) == "true" {
			return edge.To, nil
		}
	}
	return node.Target(model.OnOK), nil
}

// place adds to an error where it happened, and the property that was most likely meant.
func (e *evaluator) place(pos diag.Pos, err error) error {
	if placed, ok := errors.AsType[*model.PlacedError](err); ok {
		pos, err = placed.Pos, placed.Err
	}
	return &model.PlacedError{Pos: pos, Err: fmt.Errorf("%w%s", err, e.mend(err))}
}

func (e *evaluator) text(element *model.Element) (string, error) {
	field, err := element.Evaluate(e.env)
	if err != nil {
		return "", e.place(element.Pos, err)
	}
	return field.Text(), nil
}

func (e *evaluator) task(action *model.Action) (*model.Task, error) {
	e.hasNameNode = action.Body.Child("name-node") != nil
	body, err := action.Body.Evaluate(e.env)
	if err != nil {
		return nil, e.place(action.Body.Pos, err)
	}
	task := &model.Task{
		Type: action.Type, Body: body, Conf: props.Map{},
		NameNode:        body.Child("name-node").Text(),
		ResourceManager: cmp.Or(body.Child("resource-manager"), body.Child("job-tracker")).Text(),
	}
	if action.Type == "ssh" || action.Type == "email" {
		return task, nil
	}
	addConfiguration(task.Conf, body)
	if task.Global, err = e.global(task); err != nil {
		return nil, err
	}
	addMissing(task.Conf, task.Global.Conf)
	if err := e.addDefaults(task); err != nil {
		return nil, err
	}
	if action.Type == model.SubWorkflowType {
		return task, nil
	}
	if err := e.addJobXML(task); err != nil || action.Type == "fs" {
		return task, err
	}
	return task, e.addCredentials(action, task)
}

// global evaluates as much of the global section as a task has no setting of its own for,
// since Oozie never looks at the rest.
func (e *evaluator) global(task *model.Task) (global model.Global, err error) {
	section, inherited := e.run.definition.Global, e.run.Inputs.Inherited
	if task.NameNode == "" {
		if global.NameNode, err = e.globalNameNode(); err != nil {
			return global, err
		}
	}
	if task.ResourceManager == "" && task.Type != "fs" {
		if global.ResourceManager, err = e.text(cmp.Or(section.Child("resource-manager"), section.Child("job-tracker"))); err != nil {
			return global, err
		}
		global.ResourceManager = cmp.Or(global.ResourceManager, inherited.ResourceManager)
	}
	global.JobXML = inherited.JobXML
	for element := range section.All("job-xml") {
		file, err := e.text(element)
		if err != nil {
			return global, err
		}
		global.JobXML += file + "\n"
	}
	evaluated := &model.Field{Children: []*model.Field{{Name: "configuration"}}}
	for property := range section.Child("configuration").All("property") {
		if _, overridden := task.Conf[property.Child("name").Text.Source()]; overridden {
			continue
		}
		field, err := property.Evaluate(e.env)
		if err != nil {
			return global, e.place(property.Pos, err)
		}
		evaluated.Children[0].Children = append(evaluated.Children[0].Children, field)
	}
	launcher, err := section.Child("launcher").Evaluate(e.env)
	if err != nil {
		return global, e.place(section.Pos, err)
	}
	evaluated.Children = append(evaluated.Children, launcher)
	global.Conf = props.Merge(inherited.Conf)
	addConfiguration(global.Conf, evaluated)
	return global, nil
}

func (e *evaluator) globalNameNode() (string, error) {
	nameNode, err := e.text(e.run.definition.Global.Child("name-node"))
	return cmp.Or(nameNode, e.run.Inputs.Inherited.NameNode), err
}

// addConfiguration adds a section's launcher settings and then its properties, which win.
func addConfiguration(conf props.Map, section *model.Field) {
	if launcher := section.Child("launcher"); launcher != nil {
		for _, setting := range launcher.Children {
			conf["oozie.launcher."+strings.NewReplacer("java-opts", "javaopts", "-", ".").Replace(setting.Name)] = setting.Marked
		}
	}
	for _, property := range section.Child("configuration").All("property") {
		conf[property.Child("name").Text()] = property.Child("value").Marked
	}
}

func addMissing(conf, lower props.Map) {
	for name, value := range lower {
		if _, set := conf[name]; !set {
			conf[name] = value
		}
	}
}

// addDefaults adds config-default.xml. A sub-workflow is handed the job's own value for each
// default, or a default would undo in the child what the job had overridden.
func (e *evaluator) addDefaults(task *model.Task) error {
	inputs := e.run.Inputs
	for name, value := range inputs.Defaults {
		if _, set := task.Conf[name]; set {
			continue
		}
		if task.Type == model.SubWorkflowType || strings.Contains(value, "$") {
			value = inputs.Conf[name]
		}
		if err := e.addLeniently(task.Conf, name, value); err != nil {
			return err
		}
	}
	return nil
}

func (e *evaluator) addJobXML(task *model.Task) error {
	for _, file := range slices.Backward(append(strings.Split(task.Global.JobXML, "\n"), task.Body.Texts("job-xml")...)) {
		if file == "" {
			continue
		}
		answer, err := e.ask(Question{Kind: JobXML, Path: file, NameNode: cmp.Or(task.NameNode, task.Global.NameNode)})
		if err != nil {
			return err
		}
		for name, value := range answer.Properties.Sorted() {
			if _, set := task.Conf[name]; set {
				continue
			}
			if err := e.addLeniently(task.Conf, name, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// addLeniently keeps a value as written if it is not ours to evaluate: Hadoop's and Hive's own
// files are full of the likes of ${system:java.io.tmpdir}.
func (e *evaluator) addLeniently(conf props.Map, name, value string) error {
	evaluated, err := el.Parse(value).EvalMarked(e.env)
	if _, open := errors.AsType[*openQuestion](err); open {
		return err
	}
	if err != nil {
		evaluated = value
	}
	conf[name] = evaluated
	return nil
}
