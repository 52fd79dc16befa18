#!/bin/sh
# make.sh HOWDAH OUT.tgz: makes a home that holds a run in each lasting state.
set -eu
howdah=$1
out=$2
HOWDAH_HOME=/tmp/howdah-format
export HOWDAH_HOME
mkdir "$HOWDAH_HOME" "$HOWDAH_HOME/app"
echo 'retention: {keep: forever}' >"$HOWDAH_HOME/howdah.yaml"
definition='<workflow-app xmlns="uri:oozie:workflow:1.0" name="kept"><start to="a"/>
<action name="a"><shell><exec>echo</exec><argument>city=北京</argument><capture-output/></shell><ok to="d"/><error to="fail"/></action>
<decision name="d"><switch><case to="end">${wf:actionData("a").city eq want}</case><default to="fail"/></switch></decision>
<kill name="fail"><message>failed</message></kill><end name="end"/></workflow-app>'
echo "$definition" >"$HOWDAH_HOME/app/workflow.xml"
"$howdah" run "$HOWDAH_HOME/app" -D want=北京 -D user.name=etl

"$howdah" server --listen 127.0.0.1:0 &
server=$!
until "$howdah" admin -status 2>/dev/null; do sleep 0.1; done
job() { "$howdah" job -D "oozie.jobs.api.generated.xml=$definition" "$@" && sleep 0.5; }
job -run -D want=北京
job -run -D want=other
job -run -D want=北京 -D oozie.suspend.on.nodes=d
job -submit -D want=北京
kill "$server"
wait "$server"
sleep 0.5
tar -C "$HOWDAH_HOME" --owner=0 --group=0 --exclude=admin.token --exclude=address.json -czf "$out" .
rm -r "$HOWDAH_HOME"
