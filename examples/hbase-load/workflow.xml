<!--
  Loads a CSV file from HDFS into an HBase table. Build the class first:

    mkdir classes lib
    javac -cp "$(hbase classpath)" -d classes LoadTable.java && jar cf lib/load.jar -C classes .
    howdah run . -D input=/data/orders.csv -D table=orders -D hbaseClassPath="$(hbase classpath)"
-->
<workflow-app xmlns="uri:oozie:workflow:1.0" name="hbase-load">
  <parameters>
    <property><name>input</name></property>
    <property><name>table</name></property>
    <property>
      <name>hbaseClassPath</name>
      <description>HBase's configuration folder and jars, on the machine that runs the action</description>
    </property>
  </parameters>
  <start to="load"/>
  <action name="load">
    <java>
      <launcher>
        <memory.mb>1024</memory.mb>
        <env>CLASSPATH=${hbaseClassPath}</env>
      </launcher>
      <main-class>LoadTable</main-class>
      <arg>${input}</arg>
      <arg>${table}</arg>
      <capture-output/>
    </java>
    <ok to="any-rows"/>
    <error to="fail"/>
  </action>
  <decision name="any-rows">
    <switch>
      <case to="end">${wf:actionData('load')['rows'] gt 0}</case>
      <default to="empty"/>
    </switch>
  </decision>
  <kill name="empty"><message>${input} has no rows</message></kill>
  <kill name="fail"><message>${wf:errorMessage('load')}</message></kill>
  <end name="end"/>
</workflow-app>
