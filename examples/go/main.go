// Minimizes Booth's function over gRPC.
//
//	go generate && go run .
package main

//go:generate sh -c "protoc -I ../../proto --go_out=. --go-grpc_out=. ../../proto/natgrad/v1/*.proto"

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	pb "booth/natgrad/v1"
)

const sessionID = "booth-go"

func booth(x, y float64) float64 {
	return math.Pow(x+2*y-7, 2) + math.Pow(2*x+y-5, 2)
}

func between(name string, lower, upper float64) *pb.Parameter {
	bounds := &pb.Real{Lower: &lower, Upper: &upper}
	return &pb.Parameter{Name: name, Kind: &pb.Parameter_Real{Real: bounds}}
}

func optimize(ctx context.Context, client pb.NatgradServiceClient) (*pb.Session, error) {
	_, err := client.CreateSession(ctx, &pb.CreateSessionRequest{Session: &pb.Session{
		Id:     sessionID,
		Spec:   &pb.Spec{Parameters: []*pb.Parameter{between("x", -10, 10), between("y", -10, 10)}},
		Budget: &pb.Budget{MaxEvaluations: proto.Int64(60)},
	}})
	if err != nil {
		return nil, err
	}

	var results []*pb.Result
	for {
		answer, err := client.TellAndAsk(ctx, &pb.TellAndAskRequest{SessionId: sessionID, Results: results})
		if err != nil {
			return nil, err
		}
		if answer.Progress.State == pb.SessionState_SESSION_STATE_STOPPED {
			return client.GetSession(ctx, &pb.GetSessionRequest{SessionId: sessionID})
		}
		time.Sleep(answer.RetryDelay.AsDuration())
		results = nil
		for _, trial := range answer.Trials {
			value := booth(trial.Params["x"].GetReal(), trial.Params["y"].GetReal())
			results = append(results, &pb.Result{TrialId: trial.Id, Ticket: trial.Ticket, Value: &value})
		}
	}
}

func main() {
	address := os.Getenv("NATGRAD_SERVER")
	if address == "" {
		address = "127.0.0.1:7070"
	}
	ctx := context.Background()
	if token := os.Getenv("NATGRAD_TOKEN"); token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	connection, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()

	session, err := optimize(ctx, pb.NewNatgradServiceClient(connection))
	if err != nil {
		log.Fatal(err)
	}
	best := session.BestTrial
	fmt.Printf("best %g at x=%g y=%g\n", best.GetValue(), best.Params["x"].GetReal(), best.Params["y"].GetReal())
}
