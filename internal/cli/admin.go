package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/client"
	"github.com/howdah-dev/howdah/internal/service"
)

func adminCommand() *urfave.Command {
	operations := []operation{
		{"status", "", "show the system mode", ask("status", func(reply map[string]string) string { return "System mode: " + reply["systemMode"] })},
		{"systemmode", "MODE", "set the system MODE: NORMAL, NOWEBSERVICE or SAFEMODE", setMode},
		{"version", "", "show the server's version", ask("build-version", describeBuild)},
		{"servers", "", "list the servers", ask("available-oozie-servers", pairs)},
		{"configuration", "", "show the server's settings", ask("configuration", pairs)},
		{"osenv", "", "show nothing: a server's environment may hold secrets", ask("os-env", pairs)},
		{"javasysprops", "", "show the server's platform", ask("java-sys-properties", pairs)},
		{"queuedump", "", "show what waits to start", ask("queue-dump", describeQueue)},
		{"metrics", "", "show how busy the server is", ask("metrics", describeMetrics)},
		{"instrumentation", "", "the same as -metrics", ask("metrics", describeMetrics)},
		{"shareliblist", "", "list the share libraries, or the files of those that match a pattern given after it", listShareLibs},
		{"sharelibupdate", "", "show which version of the share libraries steps get, which is always the newest", ask("update_sharelib", describeShareLibUpdate)},
		{"purge", "wf=DAYS", "purge the runs that ended longer ago than wf=DAYS", purge},
	}
	return &urfave.Command{
		Name: "admin", Usage: "look after a server, as `oozie admin` does", Description: "Example:\n\n  howdah admin -status",
		Flags: remoteFlags(operationFlags(operations)...), Action: oneOf(operations, nil),
	}
}

func ask[T any](resource string, describe func(T) string) func(remote, string) error {
	return func(r remote, _ string) error {
		return fetch(r, client.Request{Path: "v2/admin/" + resource}, describe)
	}
}

func pairs(values map[string]string) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, name+" : "+values[name])
	}
	return strings.Join(lines, "\n")
}

func describeBuild(reply map[string]json.RawMessage) string {
	return "Oozie server build version: " + string(reply["buildInfo"])
}

func describeQueue(reply map[string][]map[string]string) string {
	lines := []string{"[Server Queue Dump]:"}
	for _, entry := range reply["queueDump"] {
		lines = append(lines, entry["callable"])
	}
	if len(lines) == 1 {
		lines = append(lines, "The queue dump is empty, nothing to display.")
	}
	return strings.Join(lines, "\n")
}

func describeMetrics(reply map[string]map[string]map[string]any) string {
	values := map[string]string{}
	for name, gauge := range reply["gauges"] {
		values[name] = fmt.Sprint(gauge["value"])
	}
	return "GAUGES\n------\n" + pairs(values)
}

func listShareLibs(r remote, _ string) error {
	request := client.Request{Path: "v2/admin/list_sharelib", Query: url.Values{"lib": {r.Args().First()}}}
	return fetch(r, request, func(reply map[string][]service.ShareLib) string {
		var out strings.Builder
		for _, library := range reply["sharelib"] {
			out.WriteString(strings.Join(append([]string{library.Name}, library.Files...), "\n\t") + "\n")
		}
		return "[Available ShareLib]\n" + out.String()
	})
}

func describeShareLibUpdate(reply []map[string]map[string]string) string {
	var out strings.Builder
	for _, server := range reply {
		for _, name := range []string{"sharelibDirOld", "host", "sharelibDirNew", "status"} {
			fmt.Fprintf(&out, "\t%s = %s\n", name, server["sharelibUpdate"][name])
		}
		out.WriteString("\n")
	}
	return "[ShareLib update status]\n" + out.String()
}

func setMode(r remote, mode string) error {
	mode = strings.ToUpper(mode)
	if err := r.Call(r.ctx, client.Request{Method: http.MethodPut, Path: "v2/admin/status", Query: url.Values{"systemmode": {mode}}}, nil); err != nil {
		return err
	}
	return show(r.Command, map[string]string{"systemMode": mode}, "System mode: "+mode)
}

func purge(r remote, options string) error {
	query := url.Values{}
	for option := range strings.SplitSeq(strings.TrimSuffix(options, ";"), ";") {
		name, value, _ := strings.Cut(strings.ToLower(option), "=")
		if value == "" || !slices.Contains([]string{"wf", "coord", "bundle", "limit", "oldcoordaction"}, name) {
			return usagef(r.Command, "-purge takes wf=DAYS, not %q", option)
		}
		query.Set(name, value)
	}
	return fetch(r, client.Request{Method: http.MethodPut, Path: "v2/admin/purge", Query: query}, func(reply map[string]any) string { return fmt.Sprint(reply["purge"]) })
}

func infoCommand() *urfave.Command {
	return &urfave.Command{
		Name: "info", Usage: "list the time zones, as `oozie info` does", Description: "Example:\n\n  howdah info -timezones",
		Flags: []urfave.Flag{&urfave.BoolFlag{Name: "timezones", Usage: "list the zones that -timezone takes"}},
		Action: func(_ context.Context, command *urfave.Command) error {
			if !command.Bool("timezones") {
				return usagef(command, "give -timezones")
			}
			zones := api.Zones()
			lines := []string{`Each zone is listed as "SHORT_NAME (ID)". Give -timezone the ID, or an offset such as GMT+05:30.`, "Available Time Zones:"}
			for _, zone := range zones {
				lines = append(lines, "      "+zone.DisplayName)
			}
			return show(command, zones, strings.Join(lines, "\n"))
		},
	}
}

func versionCommand() *urfave.Command {
	return &urfave.Command{
		Name: "version", Usage: "show this binary's version, and that of the Oozie that it stands in for", Description: "Example:\n\n  howdah version",
		Action: func(_ context.Context, command *urfave.Command) error {
			build := api.BuildInfo()
			return show(command, build, fmt.Sprintf("Oozie client build version: %s\nSource code repository: %s\nHowdah version: %s, of %s\nFrom source with checksum: %s",
				build["build.version"], build["vc.url"], build["howdah.version"], build["build.time"], build["vc.revision"]))
		},
	}
}
