import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Metadata;
import io.grpc.stub.MetadataUtils;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import natgrad.v1.*;
import natgrad.v1.NatgradServiceGrpc.NatgradServiceBlockingStub;

/** Minimizes Booth's function over gRPC: {@code mvn -q compile exec:exec}. */
public final class Booth {
  private static final String ID = "booth-java";

  static double booth(double x, double y) {
    return Math.pow(x + 2 * y - 7, 2) + Math.pow(2 * x + y - 5, 2);
  }

  static Parameter between(String name, double lower, double upper) {
    var bounds = Real.newBuilder().setLower(lower).setUpper(upper);
    return Parameter.newBuilder().setName(name).setReal(bounds).build();
  }

  static double real(Trial trial, String name) {
    return trial.getParamsOrThrow(name).getReal();
  }

  static Result evaluate(Trial trial) {
    double value = booth(real(trial, "x"), real(trial, "y"));
    return Result.newBuilder()
        .setTrialId(trial.getId())
        .setTicket(trial.getTicket())
        .setValue(value)
        .build();
  }

  static Session optimize(NatgradServiceBlockingStub client) throws InterruptedException {
    var space = List.of(between("x", -10, 10), between("y", -10, 10));
    var session =
        Session.newBuilder()
            .setId(ID)
            .setSpec(Spec.newBuilder().addAllParameters(space))
            .setBudget(Budget.newBuilder().setMaxEvaluations(60));
    client.createSession(CreateSessionRequest.newBuilder().setSession(session).build());

    List<Result> results = List.of();
    while (true) {
      var request = TellAndAskRequest.newBuilder().setSessionId(ID).addAllResults(results);
      var answer = client.tellAndAsk(request.build());
      if (answer.getProgress().getState() == SessionState.SESSION_STATE_STOPPED) {
        return client.getSession(GetSessionRequest.newBuilder().setSessionId(ID).build());
      }
      var delay = answer.getRetryDelay();
      Thread.sleep(Duration.ofSeconds(delay.getSeconds(), delay.getNanos()).toMillis());
      results = answer.getTrialsList().stream().map(Booth::evaluate).toList();
    }
  }

  public static void main(String[] arguments) throws InterruptedException {
    String address = System.getenv().getOrDefault("NATGRAD_SERVER", "127.0.0.1:7070");
    String token = System.getenv().getOrDefault("NATGRAD_TOKEN", "");
    var headers = new Metadata();
    if (!token.isEmpty()) {
      var key = Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
      headers.put(key, "Bearer " + token);
    }
    var channel =
        Grpc.newChannelBuilder(address, InsecureChannelCredentials.create())
            .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
            .build();
    try {
      Trial best = optimize(NatgradServiceGrpc.newBlockingStub(channel)).getBestTrial();
      System.out.printf(
          Locale.ROOT, "best %g at x=%g y=%g%n", best.getValue(), real(best, "x"), real(best, "y"));
    } finally {
      channel.shutdownNow();
    }
  }
}
