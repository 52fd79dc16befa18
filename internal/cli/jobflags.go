package cli

import (
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/service"
	"github.com/howdah-dev/howdah/internal/storage"
)

// jobFlags are the flags that give a job its properties and file systems.
func jobFlags() []urfave.Flag { return append(propertyFlags(), mountFlag()) }

func propertyFlags() []urfave.Flag {
	return []urfave.Flag{
		&urfave.StringFlag{Name: "config", Usage: "read the job's properties from `FILE` (.properties or .xml)", OnlyOnce: true},
		&urfave.StringSliceFlag{Name: "D", Usage: "set a property, as `name=value`"},
	}
}

func mountFlag() urfave.Flag {
	return &urfave.StringSliceFlag{Name: "mount", Usage: "stand a folder in for a file system, as `hdfs://host:port=DIR`"}
}

func readJob(command *urfave.Command) (service.Job, error) {
	job := service.Job{ConfigFile: command.String("config"), Defines: props.Map{}, Mounts: storage.Mounts{}}
	if command.IsSet("config") && job.ConfigFile == "" {
		return job, usagef(command, "-config is empty")
	}
	for _, define := range command.StringSlice("D") {
		name, value, ok := strings.Cut(define, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return job, usagef(command, "-D %s is not of the form name=value", define)
		}
		job.Defines[name] = value
	}
	for _, mount := range command.StringSlice("mount") {
		uri, dir, err := storage.ParseMount(mount)
		if err != nil {
			return job, usageError{command, err}
		}
		if other, taken := job.Mounts[uri]; taken && other != dir {
			return job, usagef(command, "%s is mounted twice", uri)
		}
		job.Mounts[uri] = dir
	}
	return job, nil
}

// offlineService is for commands that keep no state, and so work where there is no home.
func offlineService(command *urfave.Command) service.Service {
	found, _ := home.Find(command.String("home"))
	return service.Service{Home: found}
}

// connectedService is offlineService with the systems that the settings name.
func connectedService(command *urfave.Command) (service.Service, error) {
	return service.Open(offlineService(command).Home)
}
