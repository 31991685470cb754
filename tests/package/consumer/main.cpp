#include <iostream>

double own_score(const char* letters);
int most_steps(int last_start);

int main() {
  std::cout << "score " << own_score("GATTACA") << '\n' << most_steps(1'000'000) << " steps\n";
}
