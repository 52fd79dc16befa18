#!/bin/sh
# make.sh HOWDAH OUT.tgz: makes a home that holds a job in each lasting state.
set -eu
howdah=$1
out=$2
HOWDAH_HOME=/tmp/howdah-format
export HOWDAH_HOME
mkdir "$HOWDAH_HOME" "$HOWDAH_HOME/data" "$HOWDAH_HOME/data/01" "$HOWDAH_HOME/data/app"
touch "$HOWDAH_HOME/data/01/_SUCCESS"
echo '{retention: {keep: forever}, mounts: {"hdfs://nn": data}}' >"$HOWDAH_HOME/howdah.yaml"
definition='<workflow-app xmlns="uri:oozie:workflow:1.0" name="kept"><start to="a"/>
<action name="a"><shell><exec>echo</exec><argument>city=北京</argument><capture-output/></shell><ok to="d"/><error to="fail"/></action>
<decision name="d"><switch><case to="end">${wf:actionData("a").city eq want}</case><default to="fail"/></switch></decision>
<kill name="fail"><message>failed</message></kill><end name="end"/></workflow-app>'
echo "$definition" >"$HOWDAH_HOME/data/app/workflow.xml"
"$howdah" run "$HOWDAH_HOME/data/app" -D want=北京 -D user.name=etl

"$howdah" server --listen 127.0.0.1:0 &
server=$!
until "$howdah" admin -status 2>/dev/null; do sleep 0.1; done
job() { "$howdah" job -D "oozie.jobs.api.generated.xml=$definition" "$@" && sleep 0.5; }
job -run -D want=北京
job -run -D want=other
job -run -D want=北京 -D oozie.suspend.on.nodes=d -D howdah.lock=kept
job -submit -D want=北京

# A bundle's coordinator has a period that timed out, a backfill that is done, and one that waits in a suspended job.
echo '<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="c" frequency="1440" start="2026-08-02T00:00Z" end="2026-08-03T00:00Z" timezone="UTC">
<controls><timeout>${timeout}</timeout></controls><datasets><include>datasets.xml</include></datasets>
<input-events><data-in name="in" dataset="d"><instance>${coord:current(0)}</instance></data-in></input-events>
<action><workflow><app-path>${flow}</app-path></workflow></action></coordinator-app>' >"$HOWDAH_HOME/data/app/coordinator.xml"
echo '<datasets><dataset name="d" frequency="1440" initial-instance="2026-01-01T00:00Z"><uri-template>hdfs://nn/${DAY}</uri-template></dataset></datasets>' >"$HOWDAH_HOME/data/app/datasets.xml"
echo '<bundle-app xmlns="uri:oozie:bundle:0.2" name="b"><coordinator name="daily"><app-path>.</app-path></coordinator></bundle-app>' >"$HOWDAH_HOME/data/app/bundle.xml"
bundle=$("$howdah" job -run -D oozie.bundle.application.path=hdfs://nn/app -D want=北京 -D timeout=0 -D flow=hdfs://nn/app | cut -d' ' -f2)
"$howdah" backfill daily --from 2026-08-01 --to 2026-08-01 --wait
"$howdah" job -update "$("$howdah" jobs -jobtype coord | grep -o '^[^ ]*-C')" -D timeout=-1
"$howdah" backfill daily --from 2026-07-31 --to 2026-07-31
"$howdah" job -suspend "$bundle"
kill "$server"
wait "$server"
sleep 0.5
tar -C "$HOWDAH_HOME" --owner=0 --group=0 --exclude=admin.token --exclude=address.json -czf "$out" .
rm -r "$HOWDAH_HOME"
