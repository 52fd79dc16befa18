package dev.howdah;

import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RunningJob;
import org.apache.oozie.action.hadoop.OozieActionConfigurator;

/**
 * Runs the job in a configuration file: SubmitJob CONF COUNTERS [CONFIG-CLASS].
 * No program of Hadoop's calls a config-class, waits for a job given as a file, or prints its counters by their names.
 */
public final class SubmitJob {
    public static void main(String[] args) throws Exception {
        // The old API's classes load the table of renamed properties, so they come before the file.
        JobConf conf = new JobConf();
        Configuration action = new Configuration(false);
        action.addResource(new File(args[0]).toURI().toURL());
        for (Map.Entry<String, String> property : action) {
            conf.set(property.getKey(), property.getValue());
        }
        if (args.length > 2) {
            Class.forName(args[2]).asSubclass(OozieActionConfigurator.class).getConstructor().newInstance().configure(conf);
        }
        String tag = action.get("oozie.child.mapreduce.job.tags");
        if (tag != null && !conf.getTrimmedStringCollection("mapreduce.job.tags").contains(tag)) {
            conf.set("mapreduce.job.tags", tag + "," + conf.get("mapreduce.job.tags", ""));
        }

        JobClient client = new JobClient(conf);
        RunningJob job = client.submitJob(conf);
        if (!client.monitorAndPrintJob(conf, job)) {
            System.err.println(job.getID() + " did not succeed: " + String.valueOf(job.getFailureInfo()).trim().replace('\n', ' '));
            System.exit(1);
        }
        Counters counters = job.getCounters();
        if (counters != null) {
            Properties values = new Properties();
            for (Counters.Group group : counters) {
                for (Counters.Counter counter : group) {
                    values.setProperty(group.getName() + "::" + counter.getName(), Long.toString(counter.getValue()));
                }
            }
            try (OutputStream out = new FileOutputStream(args[1])) {
                values.store(out, null);
            }
        }
        System.exit(0);
    }
}
