// Package yarn runs commands in YARN containers, each at most once. A command is an application whose
// master is this binary. The two sides speak through a folder in HDFS, so either may outlive the other.
package yarn

import (
	"time"

	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/storage"
)

// MasterCommand is the hidden sub-command under which this binary must call Master.
const MasterCommand = "yarn-master"

// Attempt names one run of a command.
type Attempt struct {
	// Key is unique among all the attempts of User on the cluster.
	Key, User string
	// Tag is shared by all tries of one step. The application carries it, and its children must be told to.
	Tag string
	// Log is the local file that gets standard output and error. Its size says where Attach goes on from.
	Log string
	// Capture is the local file that gets the captured output.
	Capture string
}

// File is put in the working folder under Name, which may have folders in it.
type File struct {
	Source storage.Path
	Name   string
	Unpack bool
}

// Command is a process to start in a container.
//
// In Path, Args, Env and Written, NUL NAME NUL stands for the container's value of the variable NAME.
// PWD is the working folder, and HOWDAH this binary. Nothing else is expanded.
type Command struct {
	// Name is the application's.
	Name string
	// Path is looked up in PATH if it has no slash. Missing is added to the error if it is not found.
	Path, Missing string
	Args          []string // begins with the program's name
	// Env is laid over the container's environment. Of two values for one name, the later counts.
	Env   []string
	Files []File
	// Written holds small files for the working folder, by name.
	Written map[string][]byte

	// CaptureStdout, or else the file CaptureFile in the working folder, gives the captured output,
	// unless that is longer than CaptureLimit.
	CaptureStdout bool
	CaptureFile   string
	CaptureLimit  int

	Queue, NodeLabel string
	// MemoryMB is the size of the container, of which the master uses a little. Zero is 2048, as in Oozie.
	MemoryMB, Cores, Priority int
	// ViewACL and ModifyACL are in Hadoop's form: "user,user group,group".
	ViewACL, ModifyACL string

	// Tokens are given beside those for the cluster's own HDFS and YARN, and for the NameNodes that hold Files.
	Tokens []hadoop.Token
	// NameNodes lists the authorities of further NameNodes that the command needs tokens for.
	NameNodes []string
}

// Events are called on the goroutine of Run or Attach. Any may be nil.
type Events struct {
	Began func(time.Time)
	// Submitted is told again if an application that never started the command is replaced by another.
	Submitted func(applicationID string)
	// Waiting is told why nothing is happening, and "" when that is over.
	Waiting func(reason string)
}

// Exit is the end of a command. All its processes are dead, unless its Fate is Unknown.
type Exit struct {
	Fate         executor.Fate
	Code, Signal int
	// Stopped is true if it was killed, or kept from starting, on request.
	Stopped bool
	// Overflowed is true if its captured output was longer than its CaptureLimit.
	Overflowed bool
	// Reason says why it has no status, or what could not be kept or ended.
	Reason string
	// Err is the cause behind Reason if the command could not be submitted, such as a missing file.
	Err           error
	ApplicationID string
	// Children lists the applications with the tag that this attempt started, oldest first.
	Children []string
}

// request is what a master reads from the staging folder.
type request struct {
	Path, Missing string
	Args, Env     []string
	// Links maps names in the working folder to what YARN localized, or to "" for an empty folder.
	Links         map[string]string
	Written       map[string][]byte
	CaptureStdout bool
	CaptureFile   string
	CaptureLimit  int
}

// address tells a master where its request is.
type address struct{ Root, Folder, User, Application string }

// What YARN localizes for every master.
const (
	binaryLink = "howdah"
	confLink   = "howdah-site.xml"
)
