package oozie

import (
	"path"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/props"
)

// ReadJobConfig reads the file given to -config: Hadoop XML if it is named .xml, else Java properties.
func ReadJobConfig(file string, data []byte) (props.Map, diag.List) {
	if strings.EqualFold(path.Ext(file), ".xml") {
		return ReadConfiguration(file, data)
	}
	return props.ParseFile(file, data)
}

// ReadConfiguration reads a Hadoop <configuration>, such as config-default.xml or a job-xml.
func ReadConfiguration(file string, data []byte) (props.Map, diag.List) {
	root, problems := xmltree.Parse(file, data)
	if len(problems) > 0 {
		return nil, problems
	}
	if root.Name != "configuration" {
		return nil, diag.Errorf(root.Pos, props.CodeBadProperties, "the root element is <%s>, but a configuration's is <configuration>", root.Name)
	}
	conf := props.Map{}
	readProperties(root, conf, &problems)
	return conf, problems
}

func readProperties(configuration *xmltree.Node, conf props.Map, problems *diag.List) {
	for _, child := range configuration.Children {
		switch child.Name {
		case "configuration":
			readProperties(child, conf, problems)
		case "property":
			readProperty(child, conf, problems)
		case "include":
			problems.Errorf(child.Pos, props.CodeBadProperties, "XInclude is not followed; paste that file's properties here, or name it in a <job-xml>")
		default:
			problems.Errorf(child.Pos, props.CodeBadProperties, "<%s> does not belong in <configuration>, which takes <property>", child.Name)
		}
	}
}

func readProperty(property *xmltree.Node, conf props.Map, problems *diag.List) {
	name, value := text(property.Child("name")), property.Child("value")
	inAttr, hasAttr := property.Attr("value")
	switch {
	case name != "" && value != nil:
		conf[name] = text(value)
	case attr(property, "name") != "" && hasAttr:
		conf[attr(property, "name")] = inAttr
	}
	// Hadoop skips a property with no name or value, and its own files rely on that.
	// A misspelt one, though, was meant to count.
	for _, child := range property.Children {
		if nearest := diag.Nearest(child.Name, slices.Values([]string{"name", "value"})); nearest != "" && property.Child(nearest) == nil {
			problems.Errorf(child.Pos, props.CodeBadProperties, "<%s> does not belong in <property>; did you mean <%s>?", child.Name, nearest)
		}
	}
}
