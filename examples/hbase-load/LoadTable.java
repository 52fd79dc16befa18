import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * LoadTable FILE TABLE: the file's first line names the columns, and its first column is the row key.
 * Fields are not quoted. Loading a file again writes the same cells, so a retry is safe.
 */
public class LoadTable {
    private static final byte[] FAMILY = Bytes.toBytes("d");

    public static void main(String[] args) throws Exception {
        Configuration conf = HBaseConfiguration.create();
        Path input = new Path(args[0]);
        TableName table = TableName.valueOf(args[1]);
        long rows = 0;
        try (Connection hbase = ConnectionFactory.createConnection(conf);
             Admin admin = hbase.getAdmin();
             BufferedReader lines = new BufferedReader(new InputStreamReader(input.getFileSystem(conf).open(input), StandardCharsets.UTF_8))) {
            if (!admin.tableExists(table)) {
                admin.createTable(TableDescriptorBuilder.newBuilder(table).setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY)).build());
            }
            String header = lines.readLine();
            String[] columns = header == null ? new String[0] : header.split(",", -1);
            try (BufferedMutator writer = hbase.getBufferedMutator(table)) {
                for (String line; (line = lines.readLine()) != null; ) {
                    if (line.isEmpty()) {
                        continue;
                    }
                    String[] fields = line.split(",", -1);
                    if (fields.length != columns.length) {
                        throw new IllegalArgumentException("row " + (rows + 1) + " has " + fields.length + " fields, not " + columns.length);
                    }
                    Put row = new Put(Bytes.toBytes(fields[0]));
                    for (int i = 1; i < fields.length; i++) {
                        row.addColumn(FAMILY, Bytes.toBytes(columns[i]), Bytes.toBytes(fields[i]));
                    }
                    writer.mutate(row);
                    rows++;
                }
            }
        }
        Files.write(Paths.get(System.getProperty("oozie.action.output.properties")), Bytes.toBytes("rows=" + rows));
    }
}
