using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEngine;

namespace Picket.Components
{
    // A scene's save is the world's, after a list that says which component had which id.
    public sealed partial class PicketManager
    {
        const string SaveMark = "Picket scene 1";

        /// <summary>
        /// All that the agents know and are doing, where their bodies are, and the state of doors, lamps and shapes.
        /// </summary>
        public byte[] SaveState()
        {
            Flush();
            byte[] save = world.Save();
            var stream = new MemoryStream();
            var output = new BinaryWriter(stream);
            List<PicketPart> saved = parts.FindAll(part => part.Id != 0 && !(part is PicketFixture));
            output.Write(SaveMark);
            output.WriteCount(saved.Count);
            foreach (PicketPart part in saved)
            {
                output.Write(part.Key);
                output.Write(part.GetType().Name);
                output.Write(part.Id);
            }
            output.Write(save);
            return stream.ToArray();
        }

        struct SavedComponent
        {
            public string Kind;
            public ulong Id;
        }

        /// <summary>
        /// Loads what SaveState gave. Components are matched by their paths, so first spawn those that the game had
        /// spawned. One that is not in the save starts afresh. On failure it throws, and nothing has changed.
        /// </summary>
        public void LoadState(byte[] bytes)
        {
            Flush();
            var input = new BinaryReader(new MemoryStream(Require.NotNull(bytes, nameof(bytes)), false));
            Dictionary<string, SavedComponent> saved = ReadComponents(input);
            byte[] save = input.ReadBytes(bytes.Length);
            // Events wait until the components have their ids, so that none reaches the wrong one.
            world.Load(save, () =>
            {
                foreach (PicketPart part in parts.Where(part => !(part is PicketFixture)))
                {
                    // In the save, its present id may be another object's.
                    if (part is PicketAgent)
                        world.FindRecord(new AgentId(part.Id))?.Attached.RemoveAll(host => host is Object);
                    string key = part.Key;
                    part.Id = saved.TryGetValue(key, out SavedComponent found) && saved.Remove(key) ? found.Id : 0;
                    if (part.Id == 0) part.MarkChanged();
                }
                foreach (PicketPart part in parts.OrderBy(part => part.Order).ToList())
                    if (part.Id != 0) Try(part, part.Restore);
            });
            foreach (KeyValuePair<string, SavedComponent> orphan in saved)
            {
                Debug.LogWarning($"{orphan.Key} is in the save but not in the scene, so it is removed.", this);
                TryQuietly(() => RemoveOrphan(orphan.Value));
            }
        }

        static Dictionary<string, SavedComponent> ReadComponents(BinaryReader input)
        {
            var saved = new Dictionary<string, SavedComponent>();
            try
            {
                if (input.ReadString() != SaveMark) throw new InvalidDataException();
                for (int count = input.ReadLength(); count > 0; count--)
                    saved[input.ReadString()] =
                        new SavedComponent { Kind = input.ReadString(), Id = input.ReadUInt64() };
                return saved;
            }
            catch (System.Exception error)
                when (error is IOException || error is InvalidDataException || error is System.FormatException)
            {
                throw new PicketException(Status.ErrorFormat, "this is not what PicketManager.SaveState gave", error);
            }
        }

        // A signal may already have gone with its agent.
        void RemoveOrphan(SavedComponent orphan)
        {
            switch (orphan.Kind)
            {
                case nameof(PicketAgent): world[new AgentId(orphan.Id)].Remove(); break;
                case nameof(PicketSignal): world[new SignalId(orphan.Id)].Remove(); break;
                case nameof(PicketSquad): world[new SquadId(orphan.Id)].Remove(); break;
                case nameof(PicketObstacle): world[new ObstacleId(orphan.Id)].Remove(); break;
                case nameof(PicketArea): world[new AreaId(orphan.Id)].Remove(); break;
                case nameof(PicketSpot): world.RemoveSpot(new SpotId(orphan.Id)); break;
            }
        }
    }
}
