<workflow-app xmlns="uri:oozie:workflow:1.0" name="daily-report">
  <parameters>
    <property>
      <name>date</name>
      <value>2026-08-01</value>
      <description>The day to report on. The data of 2026-08-02 is bad on purpose.</description>
    </property>
    <property>
      <name>maxBadRate</name>
      <value>0.05</value>
    </property>
  </parameters>

  <start to="clean"/>

  <action name="clean">
    <fs>
      <delete path="${staging}"/>
      <mkdir path="${staging}"/>
    </fs>
    <ok to="extract"/>
    <error to="fail"/>
  </action>

  <fork name="extract">
    <path start="extract-orders"/>
    <path start="extract-customers"/>
  </fork>

  <action name="extract-orders">
    <shell xmlns="uri:oozie:shell-action:1.0">
      <exec>extract.sh</exec>
      <argument>orders.csv</argument>
      <argument>${staging}/orders.csv</argument>
      <argument>${date}</argument>
      <file>bin/extract.sh</file>
      <file>data/orders.csv</file>
    </shell>
    <ok to="extracted"/>
    <error to="fail"/>
  </action>

  <action name="extract-customers">
    <shell xmlns="uri:oozie:shell-action:1.0">
      <exec>extract.sh</exec>
      <argument>customers.csv</argument>
      <argument>${staging}/customers.csv</argument>
      <file>bin/extract.sh</file>
      <file>data/customers.csv</file>
    </shell>
    <ok to="extracted"/>
    <error to="fail"/>
  </action>

  <join name="extracted" to="count"/>

  <action name="count">
    <shell xmlns="uri:oozie:shell-action:1.0">
      <exec>count.sh</exec>
      <argument>${staging}/orders.csv</argument>
      <file>bin/count.sh</file>
      <capture-output/>
    </shell>
    <ok to="check-quality"/>
    <error to="fail"/>
  </action>

  <decision name="check-quality">
    <switch>
      <!-- Both sides are text, which would compare letter by letter. Subtracting makes them numbers. -->
      <case to="aggregate">${wf:actionData('count')['badRate'] - maxBadRate le 0.0}</case>
      <default to="quarantine"/>
    </switch>
  </decision>

  <action name="aggregate">
    <shell xmlns="uri:oozie:shell-action:1.0">
      <prepare>
        <delete path="${report}"/>
        <mkdir path="${report}"/>
      </prepare>
      <exec>aggregate.sh</exec>
      <argument>${staging}/customers.csv</argument>
      <argument>${staging}/orders.csv</argument>
      <argument>${report}/report.csv</argument>
      <file>bin/aggregate.sh</file>
    </shell>
    <ok to="publish"/>
    <error to="fail"/>
  </action>

  <action name="publish">
    <fs>
      <touchz path="${report}/_SUCCESS"/>
    </fs>
    <ok to="end"/>
    <error to="fail"/>
  </action>

  <action name="quarantine">
    <fs>
      <delete path="${warehouse}/quarantine/dt=${date}"/>
      <mkdir path="${warehouse}/quarantine/dt=${date}"/>
      <move source="${staging}/*.csv" target="${warehouse}/quarantine/dt=${date}"/>
    </fs>
    <ok to="bad-data"/>
    <error to="fail"/>
  </action>

  <kill name="bad-data">
    <message>${wf:actionData('count')['bad']} of ${wf:actionData('count')['rows']} orders of ${date} are bad; see ${warehouse}/quarantine</message>
  </kill>

  <kill name="fail">
    <message>${wf:lastErrorNode()} failed: ${wf:errorMessage(wf:lastErrorNode())}</message>
  </kill>

  <end name="end"/>
</workflow-app>
