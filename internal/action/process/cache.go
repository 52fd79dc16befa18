package process

import (
	"net/url"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Cached is a file that a client hands on to the containers of its job.
type Cached struct {
	// Root is the file system that Path is in. If it is empty, Path is in the working folder.
	Root, Path string
	// Name is what the containers call the file.
	Name         string
	Jar, Archive bool
}

// Cache says where a client finds the files. YARN fetches one in HDFS from where it is, and keeps it for the next job.
// Clients tell files apart by the last part of their paths, so a file gets a copy under another name where that repeats.
func (l *Launch) Cache(files []action.File) []Cached {
	cached, taken := make([]Cached, len(files)), map[string]int{}
	for _, file := range files {
		if taken[file.Name]++; file.Name != file.Source.Base() {
			taken[file.Source.Base()]++
		}
	}
	for i, file := range files {
		c := Cached{Path: file.Name, Name: file.Name, Jar: IsJar(file) && !file.Unpack, Archive: file.Unpack}
		_, local := file.Source.FS.(storage.Local)
		switch {
		case !local && strings.HasPrefix(file.Source.Root(), "hdfs:") && taken[file.Source.Base()] == 1:
			c.Root, c.Path = file.Source.Root(), file.Source.Name
		case file.Unpack || strings.Contains(file.Name, "/"):
			c.Path = "howdah-" + strconv.Itoa(i) + "-" + file.Source.Base()
			l.Files = append(l.Files, action.File{Source: file.Source, Name: c.Path})
		}
		cached[i] = c
	}
	return cached
}

// URI returns the file as an item of a client's list. dir is the working folder, or "" to leave it out.
func (c Cached) URI(dir string) string {
	root, uri := c.Root, url.URL{Path: c.Path}
	if root == "" && dir != "" {
		root, uri.Path = "file://", filepath.Join(dir, c.Path)
	}
	if c.Name != path.Base(c.Path) {
		uri.Fragment = c.Name
	}
	return root + strings.ReplaceAll(uri.String(), ",", "%2C")
}

// Distribute adds the files to a MapReduce job's configuration, as -files, -libjars and -archives do.
func Distribute(conf props.Map, files []Cached) {
	lists := map[string][]string{}
	for _, file := range files {
		list := "tmpfiles"
		if file.Archive {
			list = "tmparchives"
		} else if file.Jar && file.Name == path.Base(file.Path) { // a task has any other jar in its folder on its class path too
			list = "tmpjars"
		}
		lists[list] = append(lists[list], file.URI(workingFolder()))
	}
	for list, uris := range lists {
		conf[list] = JoinLists(append(uris, conf[list])...)
	}
	// With the wildcard, Hadoop 3 gives tasks only the jars that it has copied, and it copies none that is in HDFS.
	conf["mapreduce.client.libjars.wildcard"] = "false"
}

// WriteConf writes a configuration file into the working folder.
func WriteConf(name string, conf props.Map) error {
	return replaceFile(name, []byte(props.FormatXML(conf)))
}
