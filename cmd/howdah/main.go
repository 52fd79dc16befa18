// Command howdah runs Apache Oozie workflows, unchanged and durably.
package main

import (
	"os"

	"github.com/howdah-dev/howdah/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
