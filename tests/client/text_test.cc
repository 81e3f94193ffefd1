#include "client/cpp/text.h"

#include <gtest/gtest.h>

namespace natgrad::client {
namespace {

TEST(ValidUtf8, KeepsTheFirstAndLastCharacterOfEachLength) {
  const std::string text =
      std::string(1, '\0') + "\x7f\u0080\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff";
  EXPECT_EQ(ValidUtf8(text), text);
}

TEST(ValidUtf8, ReplacesEachByteThatIsPartOfNoCharacter) {
  EXPECT_EQ(ValidUtf8("5 \xb5m"), "5 ?m");
  EXPECT_EQ(ValidUtf8("\xe2\x82 \xc2\xc2\xb5 \xf0\x9f\x98"), "?? ?\u00b5 ???");
  for (const std::string bytes : {"\xc1\xbf", "\xe0\x9f\xbf", "\xf0\x8f\xbf\xbf", "\xed\xa0\x80",
                                  "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80", "\xff"}) {
    EXPECT_EQ(ValidUtf8(bytes), std::string(bytes.size(), '?'));
  }
}

}  // namespace
}  // namespace natgrad::client
