package process

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/model"
)

// Program makes the process run a client program: the one that the settings name, else the one on its PATH.
func Program(call *action.Call, p *action.Process, name string, args ...string) (err error) {
	p.Path, p.Args = call.Programs[name], append([]string{name}, args...)
	p.Missing = fmt.Sprintf("install it, or give its place as programs.%s in howdah.yaml", name)
	switch {
	case p.Path == "" && (call.Remote || call.Preview):
		p.Path = name
	case p.Path == "":
		p.Path, err = LookPath(name, SearchPath(call, p))
	case !call.Remote && !call.Preview:
		_, err = os.Stat(p.Path)
	}
	if err != nil {
		return model.Faultf(model.SeverityError, action.CodeLaunch, "%v; %s", err, p.Missing)
	}
	return nil
}

// Self makes the process run the Step of the call's type, which gets the request as JSON.
func Self(call *action.Call, p *action.Process, request any) error {
	content, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if p.Written == nil {
		p.Written = map[string][]byte{}
	}
	p.Written[action.StepFile] = content
	p.Path, p.Args = action.Deferred("HOWDAH"), []string{"howdah", action.StepCommand, call.Type}
	if !call.Remote {
		p.Path, err = os.Executable()
	}
	return err
}
