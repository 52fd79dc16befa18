package workflow

import (
	"strings"

	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/secret"
)

// renderTask writes what a step ran in the form of Oozie's action conf, with secrets masked.
func renderTask(task *model.Task, masker *secret.Masker) string {
	masker = masker.With(task.Conf)
	var out strings.Builder
	out.WriteString("<" + task.Body.Name + ">\n")
	renderFields(&out, task.Body.Children, "  ", masker)
	if len(task.Conf) > 0 {
		out.WriteString("  " + strings.ReplaceAll(props.FormatXML(masker.Properties(task.Conf)), "\n", "\n  ") + "\n")
	}
	out.WriteString("</" + task.Body.Name + ">")
	return out.String()
}

func renderFields(out *strings.Builder, fields []*model.Field, indent string, masker *secret.Masker) {
	previous := ""
	for _, field := range fields {
		if field.Name == "configuration" {
			continue
		}
		out.WriteString(indent + "<" + field.Name)
		for _, attr := range field.Attrs {
			out.WriteString(" " + attr.Name + `="` + props.EscapeXML(masker.Text(attr.Text())) + `"`)
		}
		text := masker.Value(field.Name, masker.Argument(previous, field.Text()))
		switch previous = field.Text(); {
		case len(field.Children) > 0:
			out.WriteString(">\n")
			renderFields(out, field.Children, indent+"  ", masker)
			out.WriteString(indent + "</" + field.Name + ">\n")
		case text != "":
			out.WriteString(">" + props.EscapeXML(text) + "</" + field.Name + ">\n")
		default:
			out.WriteString(" />\n")
		}
	}
}
