package oozie

import (
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// Bundle fills in a bundle. With nil properties it checks what needs none.
func (d *Document) Bundle(conf props.Map) (*model.Bundle, diag.List) {
	f := &filler{conf: conf}
	b := &model.Bundle{KickOff: fillOr(f, ofText(d.root.Child("controls").Child("kick-off-time")), time.Time{}, calendar.Parse)}
	b.Name, _ = fill(f, ofAttr(d.root, "name"), nonEmpty)
	taken := map[string]bool{}
	for _, source := range children(d.root, "coordinator") {
		// One that is not enabled need not have its properties.
		if enabled := fillOr(f, ofAttr(source, "enabled"), true, truth); !enabled && conf != nil {
			continue
		}
		member := model.BundleMember{Pos: source.Pos, Critical: fillOr(f, ofAttr(source, "critical"), false, truth), Properties: props.Map{}}
		member.Name, _ = fill(f, ofAttr(source, "name"), nonEmpty)
		member.AppPath, _ = fill(f, ofText(source.Child("app-path")), nonEmpty)
		for _, property := range children(source.Child("configuration"), "property") {
			name, _ := fill(f, ofText(property.Child("name")), nonEmpty)
			member.Properties[name], _ = f.marked(ofText(property.Child("value")))
		}
		if taken[member.Name] && member.Name != "" {
			f.problems.Errorf(source.Pos, "E1304", "there are two coordinators named %q; rename one", member.Name)
		}
		taken[member.Name], b.Members = true, append(b.Members, member)
	}
	if len(b.Members) == 0 && len(f.problems) == 0 {
		f.problems.Errorf(d.root.Pos, "E1318", "none of the bundle's coordinators is enabled")
	}
	return b, f.problems
}
