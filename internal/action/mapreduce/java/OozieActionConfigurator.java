package org.apache.oozie.action.hadoop;

/** What a config-class implements. It is declared here for sites that have none of Oozie's jars. */
public interface OozieActionConfigurator {
    void configure(org.apache.hadoop.mapred.JobConf conf) throws OozieActionConfiguratorException;
}
