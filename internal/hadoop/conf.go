package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/format/xmltree"
)

const (
	// maxSubstitutions is Hadoop's own bound on the variables in one value.
	maxSubstitutions = 20
	maxIncludeDepth  = 32
	xinclude         = "http://www.w3.org/2001/XInclude"
)

// Conf is the settings in a cluster's *-site.xml files. It holds none of Hadoop's defaults.
type Conf struct {
	values map[string]string
	final  map[string]bool
}

// NewConf returns a configuration that holds the given values.
func NewConf(values map[string]string) *Conf {
	c := &Conf{values: map[string]string{}, final: map[string]bool{}}
	for name, value := range values {
		c.values[currentName(name)] = value
	}
	return c
}

// ReadConf reads those of a folder's site files that exist.
func ReadConf(dir string) (*Conf, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("read Hadoop's configuration: %w", err)
	}
	c := NewConf(nil)
	for _, name := range []string{"core-site.xml", "hdfs-site.xml", "mapred-site.xml", "yarn-site.xml"} {
		file := filepath.Join(dir, name)
		if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := c.readFile(file, 0); err != nil {
			return nil, fmt.Errorf("read Hadoop's configuration: %w", err)
		}
	}
	return c, nil
}

func (c *Conf) readFile(file string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s includes itself", file)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	root, problems := xmltree.Parse(file, data)
	if len(problems) > 0 {
		return problems
	}
	return c.readNodes(file, depth, root)
}

func (c *Conf) readNodes(file string, depth int, nodes ...*xmltree.Node) (err error) {
	for _, node := range nodes {
		switch {
		case node.Name == "property":
			c.set(node)
		case node.Name == "include" && node.Space == xinclude:
			err = c.include(file, depth, node)
		default:
			err = c.readNodes(file, depth, node.Children...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Conf) include(file string, depth int, node *xmltree.Node) error {
	href, _ := node.Attr("href")
	target := strings.TrimPrefix(href, "file:")
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	if _, err := os.Stat(target); err != nil {
		if fallback := node.Child("fallback"); fallback != nil {
			return c.readNodes(file, depth, fallback)
		}
		return fmt.Errorf("%s includes %s: %w", file, href, err)
	}
	return c.readFile(target, depth+1)
}

func (c *Conf) set(property *xmltree.Node) {
	part := func(name string) string {
		if child := property.Child(name); child != nil {
			return child.Text
		}
		value, _ := property.Attr(name)
		return value
	}
	name := currentName(strings.TrimSpace(part("name")))
	// To Hadoop, an empty value is none, and leaves an earlier one standing.
	if value := part("value"); value != "" && !c.final[name] {
		c.values[name] = value
	}
	if part("final") == "true" {
		c.final[name] = true
	}
}

func currentName(name string) string {
	if name == "fs.default.name" {
		return "fs.defaultFS"
	}
	return name
}

// Get returns a setting with its variables replaced and its ends trimmed, or "" if it is not set.
func (c *Conf) Get(name string) string {
	value := c.values[currentName(name)]
	for range maxSubstitutions {
		start, end := findVariable(value)
		if start < 0 {
			break
		}
		replacement, ok := c.variable(value[start+2 : end-1])
		if !ok || strings.Contains(replacement, value[start:end]) {
			break
		}
		value = value[:start] + replacement + value[end:]
	}
	return strings.TrimSpace(value)
}

// findVariable returns the bounds of the first ${name} that has no other inside it.
func findVariable(text string) (start, end int) {
	for from := 0; ; from = start + 2 {
		if start = strings.Index(text[from:], "${"); start < 0 {
			return -1, -1
		}
		start += from
		if size := strings.IndexAny(text[start+2:], "}$ "); size > 0 && text[start+2+size] == '}' {
			return start, start + size + 3
		}
	}
}

func (c *Conf) variable(name string) (string, bool) {
	if variable, ok := strings.CutPrefix(name, "env."); ok {
		if variable, otherwise, ok := strings.Cut(variable, ":-"); ok {
			return cmp.Or(os.Getenv(variable), otherwise), true
		}
		variable, otherwise, hasDefault := strings.Cut(variable, "-")
		if value, ok := os.LookupEnv(variable); ok {
			return value, true
		}
		return otherwise, hasDefault
	}
	// These stand in for Java's system properties.
	switch name {
	case "user.name":
		return accountName(), true
	case "user.home":
		return os.LookupEnv("HOME")
	}
	value, ok := c.values[currentName(name)]
	return value, ok
}

// List returns the items of a setting that commas separate.
func (c *Conf) List(name string) (items []string) {
	for item := range strings.FieldsFuncSeq(c.Get(name), func(r rune) bool { return r == ',' || r == '\n' }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Bool returns a setting, or otherwise if it is neither true nor false.
func (c *Conf) Bool(name string, otherwise bool) bool {
	value := c.Get(name)
	return strings.EqualFold(value, "true") || otherwise && !strings.EqualFold(value, "false")
}

// Int returns a setting, or otherwise if it is no whole number.
func (c *Conf) Int(name string, otherwise int) int {
	if value, err := strconv.Atoi(c.Get(name)); err == nil {
		return value
	}
	return otherwise
}

// Names returns the names of all settings, in order.
func (c *Conf) Names() []string { return slices.Sorted(maps.Keys(c.values)) }
