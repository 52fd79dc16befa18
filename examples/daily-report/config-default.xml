<configuration>
  <property>
    <name>warehouse</name>
    <value>${oozie.wf.application.path}/warehouse</value>
    <description>Where the pipeline writes. A mounted hdfs:// URI works too.</description>
  </property>
  <property>
    <name>staging</name>
    <value>${warehouse}/staging/dt=${date}</value>
  </property>
  <property>
    <name>report</name>
    <value>${warehouse}/report/dt=${date}</value>
  </property>
  <property><name>howdah.executor</name><value>local</value></property>
</configuration>
