import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;

/** Creates the table that its argument names, writes a cell and prints what it reads back. */
public class RoundTrip {
  public static void main(String[] args) throws Exception {
    TableName name = TableName.valueOf(args[0]);
    byte[] key = Bytes.toBytes("k");
    try (Connection hbase = ConnectionFactory.createConnection()) {
      hbase.getAdmin().createTable(TableDescriptorBuilder.newBuilder(name).setColumnFamily(ColumnFamilyDescriptorBuilder.of(key)).build());
      Table table = hbase.getTable(name);
      table.put(new Put(key).addColumn(key, key, Bytes.toBytes("stored")));
      System.out.println(Bytes.toString(table.get(new Get(key)).value()));
    }
  }
}
