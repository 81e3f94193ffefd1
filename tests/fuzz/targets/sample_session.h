#pragma once

#include "google/protobuf/text_format.h"
#include "natgrad/v1/service.pb.h"
#include "tests/fuzz/targets/targets.h"

namespace natgrad::fuzz {

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  Require(google::protobuf::TextFormat::ParseFromString(text, &message), "not a message: " + text);
  return message;
}

// The session "s", with a parameter of each sort of value.
inline const v1::Session& SampleSession() {
  static const auto session = FromText<v1::Session>(R"pb(
    id: "s"
    spec {
      parameters {
        name: "r"
        real { lower: 1 upper: 9 log: true }
      }
      parameters {
        name: "n"
        integer { lower: 0 upper: 9 }
      }
      parameters {
        name: "kind"
        choice {
          options { text: "a" }
          options { boolean: true }
        }
      }
      parameters {
        name: "x"
        vector { size: 2 }
      }
      parameters {
        name: "s"
        spins { size: 3 }
      }
      parameters {
        name: "turn"
        rotation { size: 2 }
      }
      algorithm: "random"
      seed: 1
    }
  )pb");
  return session;
}

}  // namespace natgrad::fuzz
