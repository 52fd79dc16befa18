package oozie

const (
	onCluster  = "job-tracker|resource-manager? name-node? prepare? launcher? job-xml* configuration? "
	shipsFiles = " file* archive*"

	conditions     = "and* or* combine* data-in*"
	conditionAttrs = "@name? @min? @wait? "
)

// contents says what each element may hold: one grammar for every schema version, in any order.
//
//	name   exactly one    name?  at most one    name*  any number    name+  one or more
//	a|b    either         @name  an attribute
//
// A key parent/name applies only under that parent. An element that is not listed holds text.
var contents = map[string]string{
	"workflow-app": "@name parameters? global? credentials? start end decision* fork* join* kill* action* info?",
	"start":        "@to",
	"end":          "@name",
	"kill":         "@name message",
	"decision":     "@name switch",
	"switch":       "case+ default",
	"case":         "@to",
	"default":      "@to",
	"fork":         "@name path+",
	"path":         "@start",
	"join":         "@name @to",
	"action":       "@name @cred? @retry-max? @retry-interval? @retry-policy? ok error retry? timeout? info?",
	"ok":           "@to",
	"error":        "@to",
	"retry":        "@max? @interval? @policy?",

	"parameters":          "property*",
	"parameters/property": "name value? description?",
	"global":              "job-tracker|resource-manager? name-node? launcher? job-xml* configuration?",
	"credentials":         "credential*",
	"credential":          "@name @type property*",
	"configuration":       "property*",
	"property":            "name value description?",
	"launcher":            "memory.mb* vcores* java-opts* env* queue* sharelib* view-acl* modify-acl*",
	"prepare":             "delete* mkdir*",
	"info": "nominal-time should-start? should-end max-duration? alert-events? alert-contact? notification-msg? " +
		"upstream-apps? app-name? parent-client-id? parent-sla-id? dev-contact? qa-contact? se-contact? " +
		"alert-frequency? alert-percentage?",

	"action/shell":        onCluster + "exec argument* env-var* capture-output?" + shipsFiles,
	"action/java":         onCluster + "main-class java-opts? java-opt* arg* capture-output?" + shipsFiles,
	"action/sub-workflow": "app-path propagate-configuration? configuration?",
	"action/map-reduce":   onCluster + "streaming|pipes? config-class?" + shipsFiles,
	"action/pig":          onCluster + "script param* argument*" + shipsFiles,
	"action/hive":         onCluster + "script|query param* argument*" + shipsFiles,
	"action/hive2":        onCluster + "jdbc-url password? script|query param* argument*" + shipsFiles,
	"action/sqoop":        onCluster + "command|arg+" + shipsFiles,
	"action/spark":        onCluster + sparkContent,
	"action/spark3":       onCluster + sparkContent,
	"action/distcp":       onCluster + "java-opts? arg*" + shipsFiles,
	"action/git":          onCluster + "git-uri branch? key-path? destination-uri",
	"action/email":        "to cc? bcc? subject body content_type? attachment?",
	"action/ssh":          "host command args|arg* capture-output?",
	"action/fs":           "name-node? job-xml* configuration? delete* mkdir* move* chmod* touchz* chgrp* setrep*",

	"streaming": "mapper? reducer? record-reader? record-reader-mapping* env*",
	"pipes":     "map? reduce? inputformat? partitioner? writer? program?",
	"delete":    "@path @skip-trash?",
	"mkdir":     "@path",
	"touchz":    "@path",
	"move":      "@source @target",
	"chmod":     "@path @permissions @dir-files? recursive?",
	"chgrp":     "@path @group @dir-files? recursive?",
	"setrep":    "@path @replication-factor",

	"coordinator-app":        "@name @frequency @start @end @timezone parameters? controls? datasets? input-events? input-logic? output-events? action",
	"controls":               "timeout? concurrency? execution? throttle?",
	"datasets":               "include* dataset* async-dataset*",
	"dataset":                "@name @frequency @initial-instance @timezone? uri-template done-flag?",
	"async-dataset":          "@name @sequence-type @initial-version uri-template",
	"input-events":           "data-in* and? or?",
	"input-events/data-in":   "@name @dataset instance* start-instance? end-instance?",
	"input-logic":            conditions,
	"and":                    conditionAttrs + conditions,
	"or":                     conditionAttrs + conditions,
	"combine":                conditionAttrs + "data-in+",
	"data-in":                conditionAttrs + "@dataset",
	"output-events":          "data-out+",
	"data-out":               "@name @dataset @nocleanup? instance",
	"coordinator-app/action": "workflow info?",
	"workflow":               "app-path configuration?",

	"bundle-app":          "@name parameters? controls? coordinator+",
	"bundle-app/controls": "kick-off-time?",
	"coordinator":         "@name @critical? @enabled? app-path configuration?",
}

const sparkContent = "master mode? name class? jar spark-opts? arg*" + shipsFiles

// versions lists the schema versions of each namespace uri:oozie:NAME:VERSION.
var versions = map[string][]string{
	"workflow":      {"0.1", "0.2", "0.2.5", "0.3", "0.4", "0.4.5", "0.5", "1.0"},
	"coordinator":   {"0.1", "0.2", "0.3", "0.4", "0.5", "1.0"},
	"bundle":        {"0.1", "0.2"},
	"sla":           {"0.1", "0.2"},
	"shell-action":  {"0.1", "0.2", "0.3", "1.0"},
	"hive-action":   {"0.2", "0.3", "0.4", "0.5", "0.6", "1.0"},
	"hive2-action":  {"0.1", "0.2", "1.0"},
	"sqoop-action":  {"0.2", "0.3", "0.4", "1.0"},
	"spark-action":  {"0.1", "0.2", "1.0"},
	"spark3-action": {"1.0"},
	"distcp-action": {"0.1", "0.2", "1.0"},
	"email-action":  {"0.1", "0.2"},
	"ssh-action":    {"0.1", "0.2"},
	"git-action":    {"1.0"},
}
