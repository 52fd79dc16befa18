package workflow

import (
	"cmp"
	"maps"
	"strings"

	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

const skipCredentials = "oozie.credentials.skip"

// addCredentials gives a task the credentials that its action names. As in Oozie, their properties join its configuration.
func (e *evaluator) addCredentials(action *model.Action, task *model.Task) error {
	section := e.run.definition.Credentials
	if section == nil || strings.EqualFold(cmp.Or(task.Conf.Get(skipCredentials), e.run.Inputs.Conf.Get(skipCredentials)), "true") {
		return nil
	}
	names, err := action.Credentials.Eval(e.env)
	if err != nil {
		return e.place(action.Body.Pos, err)
	}
	for _, name := range props.List(names) {
		element := credentialNamed(section, name)
		if element == nil && e.run.preview && strings.Contains(name, "${") {
			continue
		} else if element == nil {
			return model.Faultf(model.SeverityError, "JA021", "there is no credential named %q", name)
		}
		field, err := element.Evaluate(e.env)
		if err != nil {
			return e.place(element.Pos, err)
		}
		credential := model.Credential{Name: name, Type: field.Attr("type").Text(), Properties: props.Map{}}
		for _, property := range field.All("property") {
			credential.Properties[property.Child("name").Text()] = property.Child("value").Text()
		}
		maps.Copy(task.Conf, credential.Properties)
		task.Credentials = append(task.Credentials, credential)
	}
	return nil
}

func credentialNamed(section *model.Element, name string) (found *model.Element) {
	for element := range section.All("credential") {
		for _, attr := range element.Attrs {
			if attr.Name == "name" && strings.EqualFold(attr.Value.Source(), name) {
				found = element
			}
		}
	}
	return found
}
