<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="daily-pipeline"
                 frequency="${coord:days(1)}" start="${start}" end="${end}" timezone="Europe/Berlin">
  <controls>
    <timeout>${coord:hours(6)}</timeout>
  </controls>
  <datasets>
    <dataset name="orders" frequency="${coord:days(1)}" initial-instance="2026-01-01T01:00Z" timezone="UTC">
      <uri-template>file://${data}/orders/${YEAR}-${MONTH}-${DAY}</uri-template>
    </dataset>
    <dataset name="totals" frequency="${coord:days(1)}" initial-instance="2026-01-01T01:00Z" timezone="UTC">
      <uri-template>file://${data}/totals/${YEAR}-${MONTH}-${DAY}</uri-template>
    </dataset>
  </datasets>
  <input-events>
    <data-in name="orders" dataset="orders">
      <instance>${coord:current(0)}</instance>
    </data-in>
  </input-events>
  <output-events>
    <data-out name="totals" dataset="totals">
      <instance>${coord:current(0)}</instance>
    </data-out>
  </output-events>
  <action>
    <workflow>
      <app-path>workflow.xml</app-path>
      <configuration>
        <property><name>input</name><value>${coord:dataIn('orders')}</value></property>
        <property><name>output</name><value>${coord:dataOut('totals')}</value></property>
      </configuration>
    </workflow>
  </action>
</coordinator-app>
