import com.facebook.soloader.nativeloader.NativeLoader;
import com.facebook.soloader.nativeloader.SystemDelegate;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.pytorch.IValue;
import org.pytorch.Module;
import org.pytorch.Tensor;

/** Plays the app. The generated class `Calls` extends it with the call of each case. */
class App {
  record Call(String file, Function<Module, IValue> call) {}

  /**
   * The full binding has a class that asks for the lite library. No call of ours uses that class,
   * but HotSpot initializes it when its natives are registered.
   */
  private static class Loader extends SystemDelegate {
    private boolean hasBinding;

    @Override
    public boolean loadLibrary(String name, int flags) {
      boolean isBinding = name.startsWith("pytorch_jni");
      if (isBinding && hasBinding) return true;
      hasBinding |= isBinding;
      return super.loadLibrary(name, flags);
    }
  }

  private static int count(long... shape) {
    return (int) Arrays.stream(shape).reduce(1, (a, b) -> a * b);
  }

  static Tensor floats(long... shape) {
    float[] data = new float[count(shape)];
    for (int i = 0; i < data.length; ++i) data[i] = 1f / (1 + i * i % 7);
    return Tensor.fromBlob(data, shape);
  }

  static Tensor longs(long... shape) {
    return Tensor.fromBlob(new long[count(shape)], shape);
  }

  static Tensor bytes(long... shape) {
    return Tensor.fromBlobUnsigned(new byte[count(shape)], shape);
  }

  private static String ofFirst(Collection<IValue> entries) {
    return entries.isEmpty() ? "" : "[" + readers(entries.iterator().next()) + "]";
  }

  /** The methods that read this value. */
  private static String readers(IValue value) {
    if (value.isNull()) return "isNull()";
    if (value.isTensor()) return "toTensor()";
    if (value.isBool()) return "toBool()";
    if (value.isLong()) return "toLong()";
    if (value.isDouble()) return "toDouble()";
    if (value.isString()) return "toStr()";
    if (value.isBoolList()) return "toBoolList()";
    if (value.isLongList()) return "toLongList()";
    if (value.isDoubleList()) return "toDoubleList()";
    if (value.isTensorList()) return "toTensorList()";
    if (value.isList()) return "toList()" + ofFirst(Arrays.asList(value.toList()));
    if (value.isDictLongKey()) return "toDictLongKey()" + ofFirst(value.toDictLongKey().values());
    if (value.isDictStringKey()) {
      return "toDictStringKey()" + ofFirst(value.toDictStringKey().values());
    }
    return Arrays.stream(value.toTuple())
        .map(App::readers)
        .collect(Collectors.joining(", ", "toTuple()[", "]"));
  }

  /** Writes a line for each call from `first` on, so that a crash loses only its own. */
  static void run(Call[] calls, int first, Function<String, Module> load, String answers)
      throws Exception {
    NativeLoader.init(new Loader());
    try (PrintStream out = new PrintStream(answers, "UTF-8")) {
      for (Call each : Arrays.copyOfRange(calls, first, calls.length)) {
        try {
          out.println("returns " + readers(each.call.apply(load.apply(each.file))));
        } catch (RuntimeException error) {
          String words = String.valueOf(error.getMessage()).replaceAll("\\s+", " ");
          out.println("throws " + error.getClass().getSimpleName() + ": " + words);
        }
        out.flush();
      }
    }
    // fbjni leaves a thread running.
    Runtime.getRuntime().halt(0);
  }
}
