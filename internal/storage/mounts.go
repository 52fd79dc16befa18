package storage

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Mounts maps URIs to the local folders that stand in for them. Its keys come from ParseMount.
type Mounts map[string]string

// ParseMount reads URI=DIR, and returns the URI in its canonical form and the folder's absolute name.
func ParseMount(text string) (uri, dir string, err error) {
	// The URI may hold "=" too, as in dt=2026, so the folder is the longest tail that is one.
	at := strings.IndexByte(text, '=')
	for next := at; next >= 0 && !isDir(ExpandHome(text[at+1:])); {
		if next = strings.IndexByte(text[at+1:], '='); next >= 0 {
			at += next + 1
		}
	}
	root, name, isURI := splitURI(text[:max(at, 0)])
	if !isURI || strings.HasPrefix(root, "file:") || at == len(text)-1 {
		return "", "", fmt.Errorf("the mount %q is not of the form hdfs://host:port=FOLDER", text)
	}
	if dir, err = filepath.Abs(ExpandHome(text[at+1:])); err != nil || !isDir(dir) {
		return "", "", fmt.Errorf("the mount %q names a folder that does not exist", text)
	}
	return root + strings.TrimSuffix(path.Clean("/"+name), "/"), dir, nil
}

// ExpandHome does what a shell does not do in the middle of a word.
func ExpandHome(dir string) string {
	if home, err := os.UserHomeDir(); err == nil && within(dir, "~") {
		return home + dir[1:]
	}
	return dir
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// splitURI separates scheme://authority from the path. Like Hadoop, it decodes nothing.
func splitURI(text string) (root, name string, ok bool) {
	scheme, rest, ok := strings.Cut(text, ":/")
	if !ok || scheme == "" || strings.TrimLeftFunc(scheme, isSchemeChar) != "" {
		return "", text, false
	}
	authority, name := "", "/"+rest
	if after, ok := strings.CutPrefix(rest, "/"); ok {
		authority, name, _ = strings.Cut(after, "/")
		name = "/" + name
	}
	return canonicalRoot(scheme, authority), name, true
}

// CanonicalRoot returns a URI's scheme and authority in the one spelling that roots are compared in, or "" if it has none.
// Hadoop's programs may not take that spelling; they take a Path's.
func CanonicalRoot(uri string) string {
	root, _, _ := splitURI(uri)
	return root
}

func canonicalRoot(scheme, authority string) string {
	root := strings.ToLower(scheme + "://" + authority)
	if strings.HasPrefix(root, "hdfs://") && authority != "" && !strings.Contains(authority, ":") {
		return root + ":8020"
	}
	return root
}

func isSchemeChar(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func isNameChar(r rune) bool { return isSchemeChar(r) || strings.ContainsRune("._-@=", r) || r > 127 }

// find returns the longest mounted URI that text begins with.
func (m Mounts) find(text string, boundary func(rest string) bool) (uri string, ok bool) {
	for candidate := range m {
		if rest, has := strings.CutPrefix(text, candidate); has && boundary(rest) && len(candidate) > len(uri) {
			uri = candidate
		}
	}
	return uri, uri != ""
}

// soleRoot returns the file system that all the mounts lie in, if there is just one.
func (m Mounts) soleRoot() string {
	sole := ""
	for uri := range m {
		root, _, _ := splitURI(uri)
		if sole != "" && sole != root {
			return ""
		}
		sole = root
	}
	return sole
}

// Rewrite replaces each mounted URI in text with its folder.
func (r Resolver) Rewrite(text string) string {
	if len(r.Mounts) == 0 {
		return text
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "://")
		if !found {
			return out.String() + text
		}
		lead := strings.TrimRightFunc(before, isSchemeChar)
		tail := strings.TrimLeftFunc(after, func(r rune) bool { return r == ':' || r != '=' && isNameChar(r) })
		authority := strings.TrimRight(after[:len(after)-len(tail)], ".:")
		root := r.complete(canonicalRoot(before[len(lead):], authority))
		// No mounted URI is as long as this, and copying all the rest each time would be quadratic.
		rest := after[len(authority):]
		uri, mounted := r.Mounts.find(root+rest[:min(len(rest), 4096)], func(rest string) bool {
			return rest == "" || !isNameChar(rune(rest[0])) || rest == "." || strings.HasPrefix(rest, ". ")
		})
		if !mounted || len(uri) < len(root) {
			out.WriteString(before + "://")
			text = after
			continue
		}
		out.WriteString(lead + r.Mounts[uri])
		text = rest[len(uri)-len(root):]
	}
}
