<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="extract"
                 frequency="0 2 * * *" start="${start}" end="${end}" timezone="UTC">
  <datasets>
    <dataset name="orders" frequency="${coord:days(1)}" initial-instance="2026-01-01T01:00Z" timezone="UTC">
      <uri-template>file://${data}/orders/${YEAR}-${MONTH}-${DAY}</uri-template>
    </dataset>
  </datasets>
  <output-events>
    <data-out name="orders" dataset="orders">
      <instance>${coord:current(0)}</instance>
    </data-out>
  </output-events>
  <action>
    <workflow>
      <app-path>workflow.xml</app-path>
      <configuration>
        <property><name>output</name><value>${coord:dataOut('orders')}</value></property>
        <property><name>day</name><value>${coord:formatTime(coord:nominalTime(), 'd')}</value></property>
      </configuration>
    </workflow>
  </action>
</coordinator-app>
